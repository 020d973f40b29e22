package racks

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"muster/internal/state"

	"github.com/google/renameio/v2"
)

// Edit loads the site under its lock, lets change work on it, checks the result
// and saves it. If any of that fails, the files stay as they were.
func Edit(dir string, change func(*Site) error) error {
	return EditIf(dir, change, func(*Site) error { return nil })
}

// EditIf is Edit, but approve sees the changed and checked site last, and may still refuse it.
func EditIf(dir string, change, approve func(*Site) error) error {
	unlock, err := state.LockDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return errNoSite(dir)
	} else if err != nil {
		return err
	}
	defer unlock()
	site, err := read(dir)
	if err != nil {
		return err
	}
	settings, nodes := site.settingsText, site.encode(site.Nodes, true)
	if err := change(site); err != nil {
		return err
	}
	if err := site.check(); err != nil {
		return err
	}
	changed := site.encode(site.Nodes, true)
	if err := site.checkReadable(changed); err != nil {
		return fmt.Errorf("the change would leave a file that muster cannot read: %w", err)
	}
	if err := approve(site); err != nil {
		return err
	}
	if !bytes.Equal(changed, nodes) {
		if err := site.write(NodesFile, changed); err != nil {
			return err
		}
	}
	if site.settingsText == settings {
		return nil
	}
	return site.write(SettingsFile, []byte(site.settingsText))
}

// checkReadable holds the files that are about to be written to the limits of reading.
func (s *Site) checkReadable(nodes []byte) error {
	// A cell takes a byte at least, so a small file need not be parsed again.
	if len(nodes) > maxCells {
		if _, err := ReadTable(filepath.Join(s.Dir, NodesFile), string(nodes)); err != nil {
			return err
		}
	}
	return checkSettingsLimits(filepath.Join(s.Dir, SettingsFile), s.settingsText)
}

func (s *Site) write(name string, data []byte) error {
	path := filepath.Join(s.Dir, name)
	if len(data) > MaxFileSize {
		return fmt.Errorf("%s would grow past the limit of %d MiB", path, MaxFileSize>>20)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return state.ReplaceFile(path, data, 0o644, renameio.WithExistingPermissions())
}
