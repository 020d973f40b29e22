package repository

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// choice is a growing list of packages, each after its dependencies.
type choice struct {
	repo   *Repository
	among  []*Package
	byName map[string]*Package
	order  []*Package
}

func (r *Repository) newChoice(among []*Package) *choice {
	return &choice{repo: r, among: among, byName: map[string]*Package{}}
}

// Choose finds the packages that names or file patterns ask for, and gives each after its dependencies.
func (r *Repository) Choose(wanted []string) ([]*Package, error) {
	c := r.newChoice(r.packages)
	for _, word := range wanted {
		if err := c.addWord(word); err != nil {
			return nil, err
		}
	}
	return c.order, nil
}

func (c *choice) addWord(word string) error {
	matched := word == "*"
	for _, p := range c.among {
		if !matches(word, p.fileNames()...) {
			continue
		}
		matched = true
		if err := c.add(p); err != nil {
			return err
		}
	}
	if matched {
		return nil
	}
	return c.addName(word, "NANO_PACKAGE_LIST")
}

// fileNames gives the ways to name a package's file, also without the "~HASH" that `pkg repo --hash` adds.
func (p *Package) fileNames() []string {
	base, extension := path.Base(p.Path), path.Ext(p.Path)
	stem := strings.TrimSuffix(base, extension)
	unhashed, _, _ := strings.Cut(stem, "~")
	return []string{p.Path, base, stem, unhashed, unhashed + extension}
}

func matches(pattern string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		ok, _ := path.Match(pattern, name) // a bad pattern is reported as a missing package
		return ok
	})
}

func (c *choice) addName(name, neededBy string) error {
	if c.byName[name] != nil {
		return nil
	}
	for _, p := range c.among {
		if p.Name != name && (p.Name != "" || !strings.HasPrefix(path.Base(p.Path), name)) {
			continue
		}
		if err := c.repo.describe(p); err != nil {
			return err
		}
		if p.Name == name {
			if err := c.add(p); err != nil {
				return err
			}
		}
	}
	if c.byName[name] == nil {
		return fmt.Errorf("%s needs the package %s, which is not in %s", neededBy, name, c.repo.contents())
	}
	return nil
}

// contents names what was searched: a file that a catalogue does not list is not in the repository.
func (r *Repository) contents() string {
	if r.Signer != "" || r.url != nil {
		return "the catalogue of " + r.Location
	}
	return r.Location
}

func (c *choice) add(p *Package) error {
	if err := c.repo.describe(p); err != nil {
		return err
	}
	if other := c.byName[p.Name]; other != nil {
		if other.Version != p.Version {
			return fmt.Errorf("%s and %s in %s are two versions of %s; name one file in NANO_PACKAGE_LIST", other.Path, p.Path, c.repo.Location, p.Name)
		}
		return nil
	}
	c.byName[p.Name] = p
	for _, dependency := range slices.Sorted(maps.Keys(p.Deps)) {
		if err := c.addName(dependency, p.Name); err != nil {
			return err
		}
	}
	c.order = append(c.order, p)
	return nil
}
