package world

import (
	"archive/tar"
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path"
	"slices"
	"strings"
)

const pipeBuffer = 1 << 16

// errStop ends readArchive early, without an error.
var errStop = errors.New("stop reading")

// readArchive calls visit for each entry of an archive in any format and
// compression that libarchive knows.
func readArchive(file string, visit func(*tar.Header, io.Reader) error) error {
	return readTar(exec.Command("bsdcat", "--", file), visit)
}

// readTar calls visit for each entry of the tar stream that cmd prints.
func readTar(cmd *exec.Cmd, visit func(*tar.Header, io.Reader) error) error {
	var complaint strings.Builder
	cmd.Stderr = &complaint
	stream, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	if err = visitAll(tar.NewReader(bufio.NewReaderSize(stream, pipeBuffer)), visit); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		if errors.Is(err, errStop) {
			return nil
		}
		return explain(err, complaint.String())
	}
	_, err = io.Copy(io.Discard, stream)
	return explain(errors.Join(err, cmd.Wait()), complaint.String())
}

func visitAll(entries *tar.Reader, visit func(*tar.Header, io.Reader) error) error {
	for {
		header, err := entries.Next()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		if err := visit(header, entries); err != nil {
			return err
		}
	}
}

// explain adds what a program printed to its error.
func explain(err error, complaint string) error {
	if err == nil || complaint == "" {
		return err
	}
	return fmt.Errorf("%w: %s", err, strings.TrimSpace(complaint))
}

// entryPath turns an archive's name for a file into a path below the root.
func entryPath(name string) (string, error) {
	if slices.Contains(strings.Split(name, "/"), "..") {
		return "", fmt.Errorf("the path %q leads out of the image", name)
	}
	return path.Clean("./" + name), nil
}
