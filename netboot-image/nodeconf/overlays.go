package nodeconf

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"text/template"
	"unicode"

	"muster/internal/service"
	"muster/racks"
)

// The directories of overlays/WHO.
const (
	plainDir     = "etc"
	templatesDir = "templates"
)

// entry is a file or directory that an overlay puts on a node.
type entry struct {
	source       string // on the head, for messages
	isDir        bool
	data         []byte
	template     *template.Template // nil for a file that is copied as it is
	mode         uint32             // as chmod takes it
	owner, group string
	declared     bool // overlay.toml gives its mode or owner
	needsBoot    bool
	actions      []action
	digest       []byte
}

// overlay has the entries of overlays/WHO, by paths such as etc/motd.
type overlay map[string]*entry

// readOverlays reads the site's overlays, by whom they are for. A link counts as the file that it points to.
func readOverlays(site *racks.Site) (overlays map[string]overlay, warnings []string, err error) {
	root := filepath.Join(site.Dir, racks.OverlaysDir)
	dirs, err := os.ReadDir(root)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	overlays = map[string]overlay{}
	for _, dir := range dirs {
		source := filepath.Join(root, dir.Name())
		entries, err := readOverlay(site, source)
		if err != nil {
			return nil, nil, err
		}
		unused, err := entries.declare(filepath.Join(source, rulesFile))
		if err != nil {
			return nil, nil, err
		}
		overlays[dir.Name()], warnings = entries, append(warnings, unused...)
	}
	return overlays, warnings, nil
}

func readOverlay(site *racks.Site, dir string) (overlay, error) {
	entries, owners, size := overlay{}, newOwners(site.Dir, dir), int64(0)
	return entries, filepath.WalkDir(dir, func(source string, item fs.DirEntry, err error) error {
		relative := strings.TrimPrefix(source, dir+"/")
		name, isTemplate := strings.CutPrefix(relative, templatesDir+"/")
		if inEtc := source != dir && strings.HasPrefix(name, plainDir+"/"); err != nil || relative == rulesFile || (item.IsDir() && !inEtc) {
			return err
		} else if !inEtc {
			return fmt.Errorf("%s: an overlay's files go under overlays/WHO/etc, or overlays/WHO/templates/etc, since the rest of a node's root is read-only", source)
		} else if strings.ContainsFunc(name, unicode.IsControl) {
			return fmt.Errorf("%q: a name in an overlay cannot hold a control character", source)
		} else if name == "etc/.muster" || name == "etc/.nodeconf" {
			return fmt.Errorf("%s: /%s is muster's own on a node", source, name)
		}
		info, err := os.Stat(source)
		if err != nil {
			return err
		}
		found := &entry{source: source, isDir: item.IsDir(), mode: modeOf(info)}
		found.owner, found.group = owners.of(info)
		if other := entries[name]; other != nil && other.isDir && found.isDir {
			return nil
		} else if other != nil {
			return fmt.Errorf("%s and %s are both /%s; remove one", other.source, source, name)
		}
		if entries[name] = found; found.isDir {
			return nil
		}
		if size += info.Size(); !info.Mode().IsRegular() || size > racks.MaxOverlayBytes {
			return fmt.Errorf("%s: an overlay holds plain files, %d MiB at most", source, racks.MaxOverlayBytes>>20)
		}
		if found.data, err = os.ReadFile(source); err == nil && isTemplate {
			found.template, err = parseTemplate(source, found.data)
		}
		return err
	})
}

// modeOf leaves out write permission for others: whatever the umask of the admin's editor, no user may write to a node's /etc.
func modeOf(info fs.FileInfo) uint32 {
	return uint32(info.Mode().Perm() &^ 0o002)
}

// served gives the overlay as nodes read it from dir. A directory in musters keeps muster's mode, unless overlay.toml gives another.
func (o overlay) served(dir string, musters overlay) (files []service.File) {
	var rules []byte
	for _, name := range racks.SortedKeys(o) {
		item, kind := o[name], "file"
		if item.isDir && item.declared {
			kind = "own-dir"
		} else if item.isDir && musters[name] != nil {
			continue
		} else if item.isDir {
			kind = "dir"
		} else if item.template == nil {
			files = append(files, service.File{Path: filepath.Join(dir, name), Data: item.data, Mode: o.servedMode(name)})
		}
		rules = fmt.Appendf(rules, "%s\t%04o\t%s:%s\t%s\n", kind, item.mode, item.owner, item.group, name)
		rules = appendActions(rules, name, item.actions)
	}
	if rules == nil {
		return nil
	}
	return append(files, service.File{Path: filepath.Join(dir, "rules"), Data: rules})
}

// servedMode keeps a file from the head's users if its directory does so on a node.
func (o overlay) servedMode(name string) fs.FileMode {
	for dir := path.Dir(name); o[dir] != nil; dir = path.Dir(dir) {
		if o[dir].mode&0o001 == 0 {
			return 0o600
		}
	}
	return fs.FileMode(o[name].mode)&0o775 | 0o400
}

// add lays another overlay over this one.
func (o overlay) add(upper overlay) error {
	for _, name := range racks.SortedKeys(upper) {
		item, lower := upper[name], o[name]
		if lower != nil && lower.isDir != item.isDir {
			return fmt.Errorf("%s: /%s cannot be both a file and a directory, and the same nodes get it from %s too", item.source, name, lower.source)
		} else if lower == nil || !lower.isDir || !lower.declared || item.declared {
			o[name] = item
		}
	}
	return nil
}

const fromMuster = "muster"

// outline gives the paths of muster's own files, and their directories, for overlays to be checked against.
func outline(files []service.File) overlay {
	paths := overlay{}
	for _, file := range files {
		name := strings.TrimPrefix(file.Path, "/")
		paths[name] = &entry{source: fromMuster}
		for dir := path.Dir(name); dir != plainDir && dir != "."; dir = path.Dir(dir) {
			paths[dir] = &entry{source: fromMuster, isDir: true}
		}
	}
	return paths
}
