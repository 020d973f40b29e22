package repository

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"muster/netboot-image/pkgversion"
)

const basePrefix = "FreeBSD-"

// ChooseBase finds the base packages of some sets, with all that they need, and those of extras that the repository has.
func (r *Repository) ChooseBase(sets, extras []string) ([]*Package, error) {
	newest := r.newest()
	c := r.newChoice(inNameOrder(newest))
	for i, word := range slices.Concat(sets, extras) {
		found := findBase(word, c.among)
		if len(found) == 0 && i < len(sets) {
			return nil, fmt.Errorf("NANO_SETS names %s, and the catalogue of %s has no such set or package; its sets and kernels are: %s",
				word, r.Location, setNames(c.among))
		}
		for _, p := range found {
			if err := c.add(p); err != nil {
				return nil, err
			}
		}
	}
	if err := c.addLibraries(); err != nil {
		return nil, err
	}
	for _, p := range c.order {
		if !strings.HasSuffix(p.ABI, ":amd64") && !strings.HasSuffix(p.ABI, ":*") && p.ABI != "" {
			return nil, fmt.Errorf("%s is for %s, and nodes are amd64", p.FullName(), p.ABI)
		}
	}
	return inNameOrder(c.byName), nil
}

// newest gives the highest version of each package.
func (r *Repository) newest() map[string]*Package {
	newest := map[string]*Package{}
	for _, p := range r.packages {
		if other := newest[p.Name]; other == nil || pkgversion.Compare(p.Version, other.Version) > 0 {
			newest[p.Name] = p
		}
	}
	return newest
}

func inNameOrder(byName map[string]*Package) []*Package {
	return slices.SortedFunc(maps.Values(byName), func(a, b *Package) int { return strings.Compare(a.Name, b.Name) })
}

// findBase takes a word as a set, such as "minimal", or else as a package's name or a pattern, with or without "FreeBSD-".
func findBase(word string, among []*Package) (found []*Package) {
	if word == "kernel" || word == "kernel-dbg" {
		word = strings.Replace(word, "kernel", "kernel-generic", 1) // what the release sets of these names hold
	}
	for _, pattern := range []string{basePrefix + "set-" + word, basePrefix + word, word} {
		for _, p := range among {
			if matches(pattern, p.Name) {
				found = append(found, p)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

func setNames(among []*Package) string {
	var names []string
	for _, p := range among {
		name := strings.TrimPrefix(p.Name, basePrefix)
		if matches("set-*", name) || matches("kernel-*", name) && name != "kernel-man" {
			names = append(names, strings.TrimPrefix(name, "set-"))
		}
	}
	if names == nil {
		return "none"
	}
	return strings.Join(names, " ")
}

// addLibraries adds a provider of each shared library that is needed. Base packages list few other dependencies.
func (c *choice) addLibraries() error {
	providers := map[string][]*Package{}
	for _, p := range c.among {
		for _, library := range p.ShlibsProvided {
			providers[library] = append(providers[library], p)
		}
	}
	isChosen := func(p *Package) bool { return c.byName[p.Name] != nil }
	for i := 0; i < len(c.order); i++ { // the list grows
		p := c.order[i]
		for _, library := range p.ShlibsRequired {
			if providers[library] == nil {
				c.repo.say("warning: %s needs %s, which no base package has", p.Name, library)
			} else if !slices.ContainsFunc(providers[library], isChosen) {
				if err := c.add(providers[library][0]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// OmittedLibraries names a package for each shared library of the repository that the chosen ones lack.
func (r *Repository) OmittedLibraries(chosen []*Package) map[string]string {
	providers := map[string]string{}
	for _, p := range slices.Backward(r.packages) {
		for _, library := range p.ShlibsProvided {
			providers[library] = p.Name
		}
	}
	for _, p := range chosen {
		for _, library := range p.ShlibsProvided {
			delete(providers, library)
		}
	}
	return providers
}
