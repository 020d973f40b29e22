package world

import (
	"archive/tar"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"

	"muster/netboot-image/archive"
)

// chownByName gives files the owners that the image's own accounts name. The
// host's accounts have other numbers.
func (w *World) chownByName(entries []*tar.Header) error {
	accounts, err := w.loadAccounts()
	if err != nil {
		return err
	}
	for _, entry := range entries {
		uid, gid := accounts.users.idOr(entry.Uname, entry.Uid), accounts.groups.idOr(entry.Gname, entry.Gid)
		if err := w.root.Lchown(entry.Name, uid, gid); err != nil {
			return err
		}
		// A change of owner clears the setuid and setgid bits.
		if entry.Typeflag != tar.TypeSymlink {
			if err := w.root.Chmod(entry.Name, entry.FileInfo().Mode()); err != nil {
				return err
			}
		}
	}
	return nil
}

// SetOwners applies the owners and modes of an mtree(5) file.
func (w *World) SetOwners(spec string) error {
	absolute, err := filepath.Abs(spec)
	if err != nil {
		return err
	}
	var entries []*tar.Header
	convert := exec.Command("bsdtar", "-cf", "-", "--format", "gnutar", "@"+absolute)
	convert.Dir = w.root.Name()
	err = archive.ReadOutput(convert, func(entry *tar.Header, _ io.Reader) error {
		name, err := entryPath(entry.Name)
		entry.Name = relocate(name)
		entries = append(entries, entry)
		return err
	})
	if err == nil {
		err = w.chownByName(entries)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", spec, err)
	}
	return nil
}
