package racks

import (
	"cmp"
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
	return EditAndSave(dir, change, func(_ *Site, _ Text, save func() error) error { return save() })
}

// EditAndSave is Edit, but leaves the last step to finish, which gets the changed and checked site
// with the text that its files will have, and calls save unless it refuses them.
func EditAndSave(dir string, change func(*Site) error, finish func(site *Site, edited Text, save func() error) error) error {
	unlock, err := state.LockDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return errNoSite(dir)
	} else if err != nil {
		return err
	}
	defer unlock()
	site, err := LoadUnchecked(dir)
	if err != nil {
		return err
	}
	if err := change(site); err != nil {
		return err
	}
	if err := site.check(); err != nil {
		return err
	}
	// A file in another spelling, such as a spreadsheet's, stays as it is until its nodes change.
	edited := Text{site.settingsText, cmp.Or(site.replacedNodes, site.saved.Nodes)}
	if site.nodesChanged {
		edited.Nodes = site.NodesText()
	}
	if err := site.checkReadable(edited.Nodes); err != nil {
		return fmt.Errorf("the change would leave a file that muster cannot read: %w", err)
	}
	return finish(site, edited, func() error { return site.save(edited) })
}

func (s *Site) save(edited Text) error {
	files := []struct{ name, old, text string }{{NodesFile, s.saved.Nodes, edited.Nodes}, {SettingsFile, s.saved.Settings, edited.Settings}}
	for _, file := range files {
		if file.text == file.old {
			continue
		}
		if err := s.write(file.name, file.text); err != nil {
			return err
		}
	}
	return nil
}

// checkReadable holds the files that are about to be written to the limits of reading.
func (s *Site) checkReadable(nodes string) error {
	// A cell takes a byte at least, so a small file need not be parsed again.
	if len(nodes) > maxCells {
		if _, err := ReadTable(filepath.Join(s.Dir, NodesFile), nodes); err != nil {
			return err
		}
	}
	return checkSettingsLimits(filepath.Join(s.Dir, SettingsFile), s.settingsText)
}

func (s *Site) write(name, text string) error {
	path := filepath.Join(s.Dir, name)
	if len(text) > MaxFileSize {
		return fmt.Errorf("%s would grow past the limit of %d MiB", path, MaxFileSize>>20)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return state.ReplaceFile(path, []byte(text), 0o644, renameio.WithExistingPermissions())
}
