package world

import (
	"errors"
	"strings"
	"syscall"
)

// copySamples does the work of the ports' @sample keyword: a package's
// FILE.sample under etc becomes FILE, unless there is one.
func (w *World) copySamples(p *pkgFile) error {
	for _, file := range p.paths() {
		sample, err := entryPath(file)
		if err != nil {
			return err
		}
		sample = relocate(sample)
		name, isSample := strings.CutSuffix(sample, ".sample")
		if !isSample || !within(name, "etc") {
			continue
		}
		if _, err := w.root.Lstat(name); err == nil {
			continue
		}
		if err := w.copyFile(sample, name); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) copyFile(from, to string) error {
	info, err := w.root.Stat(from)
	if err != nil {
		return err
	}
	content, err := w.root.ReadFile(from)
	if err != nil {
		return err
	}
	owner := info.Sys().(*syscall.Stat_t)
	return errors.Join(
		w.root.WriteFile(to, content, 0o600),
		w.root.Chown(to, int(owner.Uid), int(owner.Gid)),
		w.root.Chmod(to, info.Mode()))
}
