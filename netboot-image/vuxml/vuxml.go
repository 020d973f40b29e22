// Package vuxml reads VuXML, FreeBSD's list of known security holes, and matches packages against it as pkg-audit(8) does.
package vuxml

import (
	"path"
	"slices"
	"strings"
	"time"

	"muster/netboot-image/pkgversion"
)

// Database is a VuXML file's entries, newest first.
type Database struct {
	Entries []Entry `xml:"vuln"`
}

// Entry is one advisory.
type Entry struct {
	ID         string    `xml:"vid,attr"`
	Topic      string    `xml:"topic"`
	Packages   []affects `xml:"affects>package"`
	CVEs       []string  `xml:"references>cvename"`
	Advisories []string  `xml:"references>freebsdsa"`
	Entered    string    `xml:"dates>entry"`
	Modified   string    `xml:"dates>modified"`
}

// URL is the entry's page.
func (e Entry) URL() string { return "https://vuxml.FreeBSD.org/freebsd/" + e.ID + ".html" }

type affects struct {
	Names  []string       `xml:"name"` // shell patterns
	Ranges []versionRange `xml:"range"`
}

type versionRange struct {
	Below   []string `xml:"lt"`
	AtMost  []string `xml:"le"`
	Equal   []string `xml:"eq"`
	AtLeast []string `xml:"ge"`
	Above   []string `xml:"gt"`
}

func (r versionRange) contains(version string) bool {
	within := func(bounds []string, orders ...int) bool {
		return !slices.ContainsFunc(bounds, func(bound string) bool { return !slices.Contains(orders, pkgversion.Compare(version, bound)) })
	}
	return within(r.Below, -1) && within(r.AtMost, -1, 0) && within(r.Equal, 0) && within(r.AtLeast, 0, 1) && within(r.Above, 1)
}

func matchesName(pattern, name string) bool {
	if !strings.ContainsAny(pattern, `*?[\`) {
		return pattern == name // the usual case, and much faster
	}
	matched, _ := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name) // a bad pattern matches nothing, as in pkg
	return matched
}

// Match is an entry that applies to a package.
type Match struct {
	Entry
	FixedIn string // the first version past the affected range, if the entry names it
}

// Find gives the entries that apply to a version of a package.
func (d Database) Find(name, version string) (matches []Match) {
	for _, entry := range d.Entries {
		if affected, found := entry.rangeOf(name, version); found {
			match := Match{Entry: entry}
			if len(affected.Below) > 0 {
				match.FixedIn = affected.Below[0]
			}
			matches = append(matches, match)
		}
	}
	return matches
}

func (e Entry) rangeOf(name, version string) (versionRange, bool) {
	for _, p := range e.Packages {
		if !slices.ContainsFunc(p.Names, func(pattern string) bool { return matchesName(pattern, name) }) {
			continue
		}
		for _, r := range p.Ranges {
			if r.contains(version) {
				return r, true
			}
		}
	}
	return versionRange{}, false
}

// LastChange gives the day of the newest change to an entry, or the zero time. It skips days that
// were still to come when the file was saved: a mistyped year must not make it look current.
func (d Database) LastChange(saved time.Time) (last time.Time) {
	for _, entry := range d.Entries {
		for _, text := range []string{entry.Entered, entry.Modified} {
			day, err := time.Parse(time.DateOnly, strings.TrimSpace(text))
			if err == nil && day.After(last) && day.Before(saved.AddDate(0, 0, 1)) {
				last = day
			}
		}
	}
	return last
}
