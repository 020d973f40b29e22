package repository

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"muster/netboot-image/archive"
)

var (
	packageExtensions = []string{".pkg", ".txz", ".tzst"}
	// indexNames are the files of a repository that look like packages.
	indexNames = []string{"meta", "data", "packagesite", "filesite", "files", "digests"}
)

// scanDirectory adds the package files that no catalogue lists. There may be thousands, so none is opened yet.
func (r *Repository) scanDirectory() error {
	listed := map[string]bool{}
	for _, p := range r.packages {
		listed[p.Path] = true
	}
	if err := r.scan(".", nil); err != nil {
		return fmt.Errorf("reading the packages in %s: %w", r.Location, err)
	}
	r.packages = slices.DeleteFunc(r.packages, func(p *Package) bool { return p.loose && listed[p.Path] })
	return nil
}

func (r *Repository) scan(dir string, parents []os.FileInfo) error {
	entries, err := os.ReadDir(filepath.Join(r.dir, dir))
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		// poudriere hides its earlier and unfinished builds, and Latest has only second names.
		if strings.HasPrefix(entry.Name(), ".") || entry.Name() == "Latest" {
			continue
		}
		stem := strings.TrimSuffix(entry.Name(), path.Ext(name))
		if info, err := os.Stat(filepath.Join(r.dir, name)); err == nil && info.IsDir() {
			if slices.ContainsFunc(parents, func(parent os.FileInfo) bool { return os.SameFile(parent, info) }) {
				continue // a loop of links
			}
			if err := r.scan(name, append(parents, info)); err != nil {
				return err
			}
		} else if slices.Contains(packageExtensions, path.Ext(name)) && !slices.Contains(indexNames, stem) {
			r.packages = append(r.packages, &Package{Path: name, loose: true})
		}
	}
	return err
}

// describe reads the manifest of a package that no catalogue describes.
func (r *Repository) describe(p *Package) error {
	if p.Name != "" {
		return nil
	}
	_, err := archive.ReadManifest(filepath.Join(r.dir, p.Path), &p.Manifest)
	return err
}
