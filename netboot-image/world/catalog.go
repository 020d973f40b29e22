package world

import (
	"archive/tar"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const maxManifestBytes = 64 << 20

// Package is a .pkg file and what its +MANIFEST says.
type Package struct {
	File    string `json:"-"`
	Name    string `json:"name"`
	Version string `json:"version"`

	ABI     string                     `json:"abi"`
	Deps    map[string]json.RawMessage `json:"deps"`
	Files   map[string]json.RawMessage `json:"files"`
	Users   []string                   `json:"users"`
	Groups  []string                   `json:"groups"`
	Scripts map[string]string          `json:"scripts"`

	manifest []byte
}

func readPackage(file string) (*Package, error) {
	p := &Package{File: file}
	err := readArchive(file, func(entry *tar.Header, content io.Reader) (err error) {
		if entry.Name != "+MANIFEST" {
			return nil
		}
		if entry.Size > maxManifestBytes {
			return fmt.Errorf("+MANIFEST is over %d MB", maxManifestBytes>>20)
		}
		if p.manifest, err = io.ReadAll(content); err != nil {
			return err
		}
		return errStop
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if err := json.Unmarshal(p.manifest, p); err != nil {
		return nil, fmt.Errorf("%s has no readable +MANIFEST: %w", file, err)
	}
	if p.Name == "" || strings.ContainsAny(p.Name+p.Version, "/\t\n") {
		return nil, fmt.Errorf("%s: %q is not a package name", file, p.Name+"-"+p.Version)
	}
	return p, nil
}

// catalog is a directory of packages. It may be a whole repository, so a file is
// opened only when its name suggests that it is wanted.
type catalog struct {
	dir    string
	files  []string
	opened map[string]*Package
	chosen map[string]*Package
	order  []*Package
}

// choosePackages finds the packages that names or file patterns ask for, and
// returns each after its dependencies.
func choosePackages(dir string, wanted []string) ([]*Package, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("NANO_PACKAGE_DIR: %w", err)
	}
	c := catalog{dir: dir, opened: map[string]*Package{}, chosen: map[string]*Package{}}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "Latest" && entry.IsDir() {
			return fs.SkipDir // a repository's links to files in All
		}
		if err == nil && slices.Contains([]string{".pkg", ".txz", ".tzst"}, path.Ext(name)) && !isRepositoryIndex(name) {
			c.files = append(c.files, name)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("reading the packages in %s: %w", dir, err)
	}
	for _, word := range wanted {
		if err := c.chooseWord(word); err != nil {
			return nil, err
		}
	}
	return c.order, nil
}

func isRepositoryIndex(name string) bool {
	return slices.Contains([]string{"meta", "data", "packagesite", "filesite"}, strings.TrimSuffix(name, path.Ext(name)))
}

func (c *catalog) open(file string) (p *Package, err error) {
	if c.opened[file] == nil {
		c.opened[file], err = readPackage(filepath.Join(c.dir, file))
	}
	return c.opened[file], err
}

func (c *catalog) chooseWord(word string) error {
	matched := word == "*"
	for _, file := range c.files {
		base := path.Base(file)
		if !slices.ContainsFunc([]string{file, base, strings.TrimSuffix(base, path.Ext(base))}, func(name string) bool {
			ok, _ := path.Match(word, name) // a bad pattern is reported as a missing package
			return ok
		}) {
			continue
		}
		matched = true
		if err := c.chooseFile(file); err != nil {
			return err
		}
	}
	if matched {
		return nil
	}
	return c.chooseName(word, "NANO_PACKAGE_LIST")
}

func (c *catalog) chooseName(name, neededBy string) error {
	if c.chosen[name] != nil {
		return nil
	}
	for _, file := range c.files {
		if !strings.HasPrefix(path.Base(file), name) {
			continue
		}
		p, err := c.open(file)
		if err != nil {
			return err
		}
		if p.Name == name {
			if err := c.chooseFile(file); err != nil {
				return err
			}
		}
	}
	if c.chosen[name] == nil {
		return fmt.Errorf("%s needs the package %s, which is not in %s", neededBy, name, c.dir)
	}
	return nil
}

func (c *catalog) chooseFile(file string) error {
	p, err := c.open(file)
	if err != nil {
		return err
	}
	if other := c.chosen[p.Name]; other != nil {
		if other.Version != p.Version {
			return fmt.Errorf("%s and %s are two versions of %s; name one file in NANO_PACKAGE_LIST", other.File, p.File, p.Name)
		}
		return nil
	}
	c.chosen[p.Name] = p
	for _, dependency := range slices.Sorted(maps.Keys(p.Deps)) {
		if err := c.chooseName(dependency, p.Name); err != nil {
			return err
		}
	}
	c.order = append(c.order, p)
	return nil
}
