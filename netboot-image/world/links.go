package world

import (
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// linkTargets maps each unpacked symbolic link to the target that it should have.
type linkTargets map[string]string

func (w *World) linksFile() string { return filepath.Join(w.obj, "links") }

func (w *World) loadLinks() (linkTargets, error) {
	links := linkTargets{}
	file, err := os.Open(w.linksFile())
	if errors.Is(err, fs.ErrNotExist) {
		return links, nil
	} else if err != nil {
		return nil, err
	}
	return links, errors.Join(gob.NewDecoder(file).Decode(&links), file.Close())
}

func (w *World) saveLinks(links linkTargets) error {
	file, err := os.Create(w.linksFile())
	if err != nil {
		return err
	}
	return errors.Join(gob.NewEncoder(file).Encode(links), file.Close())
}

// resolve gives the absolute path in the image at which a link points.
func resolve(name, target string) string {
	if path.IsAbs(target) {
		return path.Clean(target)
	}
	return path.Join("/", path.Dir(name), target)
}

// confine gives a target that climbs no higher than the root and then only
// descends. No chain of such links leaves the root.
func confine(name, target string) string {
	from := path.Join("/", path.Dir(name))
	relative, _ := filepath.Rel(from, resolve(name, target)) // both are absolute
	return relative
}

// RestoreLinks undoes the confinement of links, except where a customization
// has since replaced them.
func (w *World) RestoreLinks() error {
	links, err := w.loadLinks()
	if err != nil {
		return err
	}
	for name, target := range links {
		confined := confine(name, target)
		if confined == target {
			continue
		}
		if current, err := w.root.Readlink(name); err != nil || current != confined {
			continue
		}
		if err := errors.Join(w.root.Remove(name), w.root.Symlink(target, name)); err != nil {
			return err
		}
	}
	return os.RemoveAll(w.linksFile())
}

const (
	localEtc      = "usr/local/etc"
	localEtcInRAM = "etc/local"
)

func within(name, dir string) bool { return name == dir || strings.HasPrefix(name, dir+"/") }

// relocate moves a path under /usr/local/etc to /etc/local.
func relocate(name string) string {
	if within(name, localEtc) {
		return localEtcInRAM + strings.TrimPrefix(name, localEtc)
	}
	return name
}

// relocateTarget keeps a link pointing at the same file when relocate moves it.
func relocateTarget(name, target string) string {
	if absolute := resolve(name, target); within(name, localEtc) && !within(absolute[1:], localEtc) {
		return absolute
	}
	return target
}
