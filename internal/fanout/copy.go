package fanout

import (
	"archive/tar"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"
)

//go:embed receive.sh
var receiveScript string

// Copy puts the file or directory source at dest on each target, or inside dest
// if that is a directory, as cp -R would. Modes and symbolic links are kept; the
// owner is the login user. A node changes nothing until it has received everything,
// and then replaces each file by a rename. The nodes' error output goes to sink.
func Copy(ctx context.Context, targets []Target, source, dest string, options Options, sink Sink) ([]Result, error) {
	if dest == "" {
		return nil, errors.New("the destination is empty")
	}
	name := filepath.Base(source)
	if name == ".." || name == "/" {
		name = "."
	}

	// Reading the source once gives every node the same, even if it changes meanwhile.
	input := &stream{spool: new(spool)}
	defer input.spool.close()
	if _, err := io.WriteString(input, scriptLine(receiveScript, dest, name)); err != nil {
		return nil, err
	}
	if err := writeArchive(ctx, input, source); err != nil {
		return nil, err
	}
	return job{command: runFirstLine, input: input.writeTo, sink: sink}.runAll(ctx, targets, options)
}

// writeArchive writes the archive that receive.sh expects.
func writeArchive(ctx context.Context, w io.Writer, source string) error {
	root, err := filepath.EvalSymlinks(source)
	if err != nil {
		return fmt.Errorf("cannot copy %s: %w", source, err)
	}
	archive := tar.NewWriter(w)
	err = filepath.Walk(root, func(file string, info fs.FileInfo, err error) error {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		relative, err := filepath.Rel(root, file)
		if err != nil {
			return err
		}
		return addToArchive(archive, path.Join("item", relative), file, info)
	})
	if err != nil {
		return err
	}
	if err := archive.WriteHeader(&tar.Header{Name: "complete", Mode: 0o600}); err != nil {
		return err
	}
	return archive.Close()
}

func addToArchive(archive *tar.Writer, name, file string, info fs.FileInfo) (err error) {
	var link string
	switch info.Mode().Type() {
	case 0, fs.ModeDir:
	case fs.ModeSymlink:
		if link, err = os.Readlink(file); err != nil {
			return err
		}
	default:
		return fmt.Errorf("cannot copy %s: it is not a file, a directory or a symbolic link", file)
	}
	header, err := tar.FileInfoHeader(info, link)
	if err != nil {
		return err
	}
	// The copy will be the login user's, so someone else's program must not run as its new owner.
	if header.Uid != os.Geteuid() {
		header.Mode &^= syscall.S_ISUID
	}
	if header.Gid != os.Getegid() && !info.IsDir() {
		header.Mode &^= syscall.S_ISGID
	}
	// GNU headers hold names as bytes; bsdtar refuses a PAX name that its locale cannot spell.
	header.Name, header.Format = name, tar.FormatGNU
	if err := archive.WriteHeader(header); err != nil || !info.Mode().IsRegular() {
		return err
	}
	content, err := os.Open(file)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	if _, err := io.Copy(archive, content); err != nil {
		return fmt.Errorf("reading %s: %w", file, err)
	}
	return nil
}
