// Package imagetest makes tiny release sets, packages and repositories for tests.
package imagetest

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// Entry is one member of an archive.
type Entry struct {
	tar.Header
	Content string
}

// File is a regular file of root's.
func File(name string, mode int64, content string) Entry {
	return Entry{tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: mode, Size: int64(len(content))}, content}
}

// Directory is a directory of root's.
func Directory(name string, mode int64) Entry {
	return Entry{Header: tar.Header{Typeflag: tar.TypeDir, Name: name, Mode: mode}}
}

// Symlink is a symbolic link.
func Symlink(name, target string) Entry {
	return Entry{Header: tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target, Mode: 0o755}}
}

// HardLink is a second name for an earlier entry.
func HardLink(name, original string, mode int64) Entry {
	return Entry{Header: tar.Header{Typeflag: tar.TypeLink, Name: name, Linkname: original, Mode: mode}}
}

// Owned gives the entry an owner and a group, by name and by number.
func (e Entry) Owned(user string, uid int, group string, gid int) Entry {
	e.Uname, e.Uid, e.Gname, e.Gid = user, uid, group, gid
	return e
}

var base = []Entry{
	File("./bin/freebsd-version", 0o555, "#!/bin/sh\nUSERLAND_VERSION=\"15.1-RELEASE\"\n"),
	File("./sbin/init", 0o555, "init"),
	File("./boot/pxeboot", 0o444, "pxeboot"),
	File("./boot/loader.efi", 0o555, "loader.efi"),
	File("./boot/defaults/loader.conf", 0o444, "kernel=\"kernel\"\n"),
	File("./etc/master.passwd", 0o600, "root::0:0::0:0:Charlie &:/root:/bin/sh\noperator:*:2:5::0:0:System &:/:/usr/sbin/nologin\n"),
	File("./etc/group", 0o644, "wheel:*:0:root\noperator:*:5:root\n"),
	File("./etc/login.conf", 0o644, "default:\n"),
	File("./etc/login.conf.db", 0o644, "db"),
	File("./etc/ttys", 0o644, "ttyv0\t\"getty Pc\"\txterm\tonifexists secure\nttyv1\t\"getty Pc\"\txterm\tonifexists secure\nttyu0\t\"getty 3wire\"\tvt100\toff secure\n"),
	File("./etc/ssh/sshd_config", 0o644, "#PermitRootLogin no\n"),
	Directory("./tmp", 0o1777),
}

// WriteSets writes base.txz, with extra entries, and kernel.txz and MANIFEST.
func WriteSets(dir string, extra ...Entry) error {
	var manifest []byte
	for name, entries := range map[string][]Entry{
		"base":   append(base[:len(base):len(base)], extra...),
		"kernel": {File("./boot/kernel/kernel", 0o444, "kernel")},
	} {
		set, err := writeArchive(filepath.Join(dir, name+".txz"), entries)
		if err != nil {
			return err
		}
		manifest = fmt.Appendf(manifest, "%s.txz\t%x\t%d\t%[1]s\t\"The %[1]s set\"\ton\n", name, sha256.Sum256(set), len(entries))
	}
	return os.WriteFile(filepath.Join(dir, "MANIFEST"), manifest, 0o644)
}

// Package describes a .pkg file.
type Package struct {
	Name        string              `json:"name"`
	Version     string              `json:"version"`
	ABI         string              `json:"abi,omitempty"`
	Deps        map[string]struct{} `json:"deps,omitempty"`
	Needs       []string            `json:"shlibs_required,omitempty"`
	Provides    []string            `json:"shlibs_provided,omitempty"`
	Annotations map[string]string   `json:"annotations,omitempty"`
	Users       []string            `json:"users,omitempty"`
	Scripts     map[string]string   `json:"scripts,omitempty"`
	Files       map[string]string   `json:"files"`
	Entries     []Entry             `json:"-"`
}

// Write writes the package into dir.
func (p Package) Write(dir string) error {
	p.Files = map[string]string{}
	for _, entry := range p.Entries {
		if entry.Typeflag != tar.TypeDir {
			p.Files[entry.Name] = fmt.Sprintf("1$%x", sha256.Sum256([]byte(entry.Content)))
		}
	}
	manifest, err := json.Marshal(p)
	if err != nil {
		return err
	}
	head := []Entry{File("+COMPACT_MANIFEST", 0o644, "{}"), File("+MANIFEST", 0o644, string(manifest))}
	_, err = writeArchive(filepath.Join(dir, p.fileName()), append(head, p.Entries...))
	return err
}

func (p Package) fileName() string { return p.Name + "-" + p.Version + ".pkg" }

func writeArchive(file string, entries []Entry) ([]byte, error) {
	var plain bytes.Buffer
	archive := tar.NewWriter(&plain)
	err := os.MkdirAll(filepath.Dir(file), 0o755)
	for _, entry := range entries {
		entry.ModTime = time.Date(2020, time.May, 1, 0, 0, 0, 0, time.UTC)
		err = errors.Join(err, archive.WriteHeader(&entry.Header))
		_, writeErr := archive.Write([]byte(entry.Content))
		err = errors.Join(err, writeErr)
	}
	err = errors.Join(err, archive.Close())
	xz := exec.Command("xz", "-0")
	xz.Stdin = &plain
	packed, xzErr := xz.Output()
	return packed, errors.Join(err, xzErr, os.WriteFile(file, packed, 0o644))
}
