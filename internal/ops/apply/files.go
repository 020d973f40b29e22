package apply

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"muster/internal/service"
	"muster/internal/state"
	"muster/services"
)

// change is a file whose Data, whole, is to replace old.
type change struct {
	service.File
	old      []byte
	existed  bool
	obstacle string // what must go first, if anything
}

func (c change) action() service.Action {
	if c.NeedsRestart != nil && c.NeedsRestart(c.old, c.Data) {
		return service.Restart
	}
	if bytes.HasPrefix(c.old, []byte(service.Banner)) && !bytes.Equal(c.old, c.Data) && slices.Equal(uncommented(c.old), uncommented(c.Data)) {
		return service.Nothing // a later muster has reworded a comment, which is no reason to cut off a backup or a boot
	}
	return c.OnChange
}

func uncommented(text []byte) (lines []string) {
	for line := range strings.Lines(string(text)) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			lines = append(lines, line)
		}
	}
	return lines
}

// updateFiles also says whether the files are now all old or all new.
func (r *run) updateFiles(ctx context.Context, wanted services.Step, report func(string)) (whole bool, err error) {
	changes, err := findChanges(wanted)
	if err != nil {
		return true, err
	}
	if len(changes) > 0 && r.DryRun {
		for _, c := range changes {
			r.report(Change{Service: wanted.Name, Text: "write " + c.Path, Diff: c.difference()})
		}
		if action := strongest(changes); action != service.Nothing {
			report(verbs[action])
		}
	} else if len(changes) > 0 {
		if err := r.check(ctx, wanted); err != nil {
			return true, err
		}
		if err := r.swap(wanted, changes); err != nil {
			return false, err
		}
		report("wrote " + describe(changes))
	}
	return true, r.prune(wanted, report)
}

func findChanges(wanted services.Step) (changes []change, err error) {
	for _, file := range wanted.Files {
		c := change{File: file}
		info, err := os.Stat(file.Path)
		if c.existed = err == nil; c.existed {
			c.old, err = os.ReadFile(file.Path)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			if c.obstacle, c.existed = obstacle(wanted, file.Path), false; c.obstacle == "" {
				return nil, err
			}
		}
		if file.Share != service.Whole {
			if c.Data, err = withBlock(c.old, file); err != nil {
				return nil, err
			}
			if c.existed {
				c.Mode = info.Mode().Perm()
			}
		}
		if !c.existed || !bytes.Equal(c.old, c.Data) || info.Mode().Perm() != c.Perm() {
			changes = append(changes, c)
		}
	}
	return changes, nil
}

func strongest(changes []change) (action service.Action) {
	for _, c := range changes {
		action = max(action, c.action())
	}
	return action
}

func describe(changes []change) string {
	if len(changes) > 2 {
		return fmt.Sprintf("%d files", len(changes))
	}
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.Path
	}
	return strings.Join(paths, " and ")
}

// check has the daemon's checker read a copy of the new files.
func (r *run) check(ctx context.Context, wanted services.Step) error {
	if wanted.Check == nil {
		return nil
	}
	dir := r.site.State.Staging(wanted.Name)
	defer func() { _ = os.RemoveAll(dir) }()
	staged := func(path string) string { return filepath.Join(dir, path) }
	var pairs []string
	for _, file := range wanted.Files {
		pairs = append(pairs, file.Path, staged(file.Path))
	}
	repoint := strings.NewReplacer(pairs...)
	for _, file := range wanted.Files {
		file.Path, file.Data = staged(file.Path), []byte(repoint.Replace(string(file.Data)))
		if err := errors.Join(writePlain(file), setGroup(file)); err != nil {
			return err
		}
	}
	if err := wanted.Check(ctx, staged); err != nil {
		return fmt.Errorf("the new settings fail the daemon's check, so the old ones stay: %s", strings.ReplaceAll(err.Error(), dir, ""))
	}
	return nil
}

// swap first notes the reload that the daemon needs, so that a kill between the two steps loses nothing.
func (r *run) swap(wanted services.Step, changes []change) error {
	if err := r.markPendingReload(wanted, strongest(changes)); err != nil {
		return err
	}
	var dirs []string
	for _, c := range changes {
		if err := r.keepOriginal(c); err != nil {
			return err
		}
		if c.obstacle != "" && obstacle(wanted, c.Path) != "" { // an earlier file may have cleared the way
			if err := os.RemoveAll(c.obstacle); err != nil {
				return err
			}
		}
		if target, err := filepath.EvalSymlinks(c.Path); err == nil {
			c.Path = target
		}
		if err := installUnsynced(c.File); err != nil {
			return err
		}
		dirs = append(dirs, filepath.Dir(c.Path))
	}
	return state.Sync(dirs...)
}

// keepOriginal saves a system file as it was before muster first changed it.
func (r *run) keepOriginal(c change) error {
	saved := r.site.State.Originals(c.Path)
	if _, err := os.Stat(saved); err == nil || !c.existed || bytes.HasPrefix(c.old, []byte(service.Banner)) || r.site.State.Contains(c.Path) {
		return nil
	}
	return install(service.File{Path: saved, Data: c.old, Mode: 0o600})
}

func install(file service.File) error {
	if err := installUnsynced(file); err != nil {
		return err
	}
	return state.Sync(filepath.Dir(file.Path))
}

// installUnsynced gives the file its group before its name, since no later apply would notice a wrong one.
func installUnsynced(file service.File) error {
	if err := os.MkdirAll(filepath.Dir(file.Path), 0o755); err != nil {
		return err
	}
	gid, err := groupOf(file)
	if err != nil {
		return err
	}
	return state.SwapFile(file.Path, file.Data, file.Perm(), gid)
}

func setGroup(file service.File) error {
	gid, err := groupOf(file)
	if err != nil || gid == state.DefaultGroup {
		return err
	}
	return os.Chown(file.Path, -1, gid)
}

func groupOf(file service.File) (gid int, err error) {
	if file.Group == "" {
		return state.DefaultGroup, nil
	}
	group, err := user.LookupGroup(file.Group)
	if err != nil {
		return 0, fmt.Errorf("%s: %w; is its package installed?", file.Path, err)
	}
	return strconv.Atoi(group.Gid)
}

// prune deletes what the site no longer asks for from the directory that the service owns.
func (r *run) prune(wanted services.Step, report func(string)) error {
	if wanted.Owns == "" {
		return nil
	}
	needed := map[string]bool{wanted.Owns: true}
	for _, file := range wanted.Files {
		for path := file.Path; len(path) > len(wanted.Owns); path = filepath.Dir(path) {
			needed[path] = true
		}
	}
	var dirs []string
	err := filepath.WalkDir(wanted.Owns, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path == wanted.Spares {
			return fs.SkipDir
		}
		if errors.Is(err, fs.ErrNotExist) || (err == nil && needed[path]) {
			return nil
		} else if err != nil {
			return err
		}
		report("remove " + path)
		if !r.DryRun {
			dirs, err = append(dirs, filepath.Dir(path)), os.RemoveAll(path)
		}
		if err == nil && entry.IsDir() {
			return fs.SkipDir
		}
		return err
	})
	return errors.Join(err, state.Sync(dirs...))
}
