// Package world does for the image builder what sh cannot do safely: it puts
// archives and packages into a FreeBSD root, on any host.
//
// While an image is being built, every symbolic link that came from an archive
// is rewritten so that it cannot lead out of the root. The builder and a
// site's customizations can therefore write to any path in the image.
// RestoreLinks gives the links their own targets back at the end.
package world

import (
	"os"
	"path/filepath"
)

// World is an image under construction.
type World struct {
	obj  string // the builder's NANO_OBJ
	root *os.Root
}

// Open opens the image whose root is obj/root.
func Open(obj string) (*World, error) {
	root, err := os.OpenRoot(filepath.Join(obj, "root"))
	if err != nil {
		return nil, err
	}
	return &World{obj: obj, root: root}, nil
}

// Close releases the root.
func (w *World) Close() error { return w.root.Close() }
