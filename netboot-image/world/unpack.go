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
	"syscall"

	"muster/netboot-image/archive"
)

// source is the kind of an archive.
type source int

const (
	releaseSet source = iota
	siteFiles
	binaryPackage
)

// UnpackSet unpacks a release set.
func (w *World) UnpackSet(file string) error { return w.unpack(file, releaseSet) }

// UnpackFiles unpacks a site's own files. Directories that the image already has
// keep their owner and mode.
func (w *World) UnpackFiles(file string) error { return w.unpack(file, siteFiles) }

// unpacking passes an archive's entries on to bsdtar, which refuses to write
// through a symbolic link.
type unpacking struct {
	world  *World
	source source
	out    *tar.Writer
	buffer []byte
	links  linkTargets
	owned  []*tar.Header // entries whose owner must be looked up by name
}

func (w *World) unpack(file string, kind source) error {
	links, err := w.loadLinks()
	if err != nil {
		return err
	}
	var complaint strings.Builder
	bsdtar := exec.Command("bsdtar", "-xpf", "-", "--numeric-owner", "-C", w.root.Name())
	bsdtar.Stderr = &complaint
	pipe, err := bsdtar.StdinPipe()
	if err != nil {
		return err
	}
	if err := bsdtar.Start(); err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(pipe, archive.PipeBuffer)
	u := unpacking{world: w, source: kind, out: tar.NewWriter(buffered), buffer: make([]byte, archive.PipeBuffer), links: links}
	if err = archive.Read(file, u.pass); err == nil {
		err = errors.Join(u.out.Close(), buffered.Flush())
	}
	_ = pipe.Close()
	if failure := archive.Explain(bsdtar.Wait(), complaint.String()); err == nil || errors.Is(err, syscall.EPIPE) {
		err = failure
	}
	if err == nil {
		err = errors.Join(w.saveLinks(links), w.chownByName(u.owned))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}

func (u *unpacking) pass(in *tar.Header, content io.Reader) error {
	if u.source == binaryPackage && strings.HasPrefix(in.Name, "+") {
		return nil
	}
	entry, err := u.rewrite(in)
	if err != nil {
		return err
	}
	if entry.Typeflag == tar.TypeDir && u.keepsDirectory(entry) {
		return nil
	}
	if u.ownedByName(entry) {
		u.owned = append(u.owned, entry)
	}
	if err := u.out.WriteHeader(entry); err != nil {
		return err
	}
	_, err = io.CopyBuffer(u.out, content, u.buffer)
	return err
}

// rewrite gives the entry as it goes into the image. File flags and extended
// attributes are dropped: NFSv3 carries neither, and schg would stop removal.
func (u *unpacking) rewrite(in *tar.Header) (*tar.Header, error) {
	name, err := entryPath(in.Name)
	if err != nil {
		return nil, err
	}
	entry := &tar.Header{
		Format: tar.FormatGNU, Typeflag: in.Typeflag, Name: relocate(name), Mode: in.Mode & 0o7777,
		Uid: in.Uid, Gid: in.Gid, Uname: in.Uname, Gname: in.Gname, ModTime: in.ModTime,
	}
	delete(u.links, entry.Name)
	switch in.Typeflag {
	case tar.TypeDir:
	case tar.TypeReg, tar.TypeGNUSparse:
		entry.Typeflag, entry.Size = tar.TypeReg, in.Size
	case tar.TypeSymlink:
		u.makeSymlink(entry, relocateTarget(name, in.Linkname))
	case tar.TypeLink:
		original, err := entryPath(in.Linkname)
		if err != nil {
			return nil, err
		}
		entry.Linkname = relocate(original)
		// A second name for a confined link could stand at another depth.
		if target, isSymlink := u.links[entry.Linkname]; isSymlink {
			u.makeSymlink(entry, target)
		} else if _, err := u.world.root.Readlink(entry.Linkname); err == nil {
			return nil, fmt.Errorf("%q is a hard link to the symbolic link %q", in.Name, in.Linkname)
		}
	default:
		return nil, fmt.Errorf("%q is a device or a pipe, which an image cannot hold", in.Name)
	}
	return entry, nil
}

func (u *unpacking) makeSymlink(entry *tar.Header, target string) {
	u.links[entry.Name] = target
	entry.Typeflag, entry.Linkname = tar.TypeSymlink, confine(entry.Name, target)
}

// keepsDirectory reports whether the image's own directory should be left as it is.
func (u *unpacking) keepsDirectory(entry *tar.Header) bool {
	if entry.Name == "." {
		return true
	}
	if u.source != siteFiles {
		return false
	}
	info, err := u.world.root.Stat(entry.Name)
	return err == nil && info.IsDir()
}

// ownedByName reports whether an entry's numbers cannot be trusted. pkg goes by
// names alone, and so do sets that were packed without root, which have zeros.
func (u *unpacking) ownedByName(entry *tar.Header) bool {
	if u.source == releaseSet {
		if entry.Uid != 0 {
			entry.Uname = ""
		}
		if entry.Gid != 0 {
			entry.Gname = ""
		}
	}
	plainUser := entry.Uname == "" || entry.Uname == "root" && entry.Uid == 0
	plainGroup := entry.Gname == "" || entry.Gname == "wheel" && entry.Gid == 0
	return !plainUser || !plainGroup
}

// entryPath turns an archive's name for a file into a path below the root.
func entryPath(name string) (string, error) {
	if slices.Contains(strings.Split(name, "/"), "..") {
		return "", fmt.Errorf("the path %q leads out of the image", name)
	}
	return path.Clean("./" + name), nil
}
