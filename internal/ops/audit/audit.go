// Package audit says from VuXML which images, and so which nodes, have which known security holes.
package audit

import (
	"fmt"
	"slices"
	"strings"

	image "muster/netboot-image"
	"muster/racks"
)

// Report is the result of an audit.
type Report struct {
	VuXML  Source  `json:"vuxml"`
	Images []Image `json:"images"`
	// Unheard are the nodes that are off, or may run any image.
	Unheard string `json:"unheard"`
}

// Image is one image's part of a report. Nodes are given as sets.
type Image struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Running string `json:"running"`
	Booting string `json:"booting"` // set to boot it
	Holes   []Hole `json:"holes"`
	Ignored []Hole `json:"ignored"` // by audit.ignore
	// Unchecked is why the image, or a part of it, could not be audited.
	Unchecked string `json:"unchecked,omitempty"`
}

// Hole is an entry of VuXML that applies to a package, or to FreeBSD or FreeBSD-kernel.
type Hole struct {
	Package    string   `json:"package"`
	Version    string   `json:"version"`
	FixedIn    string   `json:"fixed_in"`
	ID         string   `json:"id"`
	Topic      string   `json:"topic"`
	CVEs       []string `json:"cves"`
	Advisories []string `json:"advisories"`
	URL        string   `json:"url"`
}

// Run audits the named images, or with no name all that a node runs or is set to boot. running is as from AskRunning.
func Run(site *racks.Site, source Source, running map[string]string, names []string) Report {
	if len(names) == 0 {
		for _, node := range site.Nodes {
			names = append(names, node.Image, running[node.Name])
		}
		names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	}
	report := Report{VuXML: source, Images: []Image{}}
	report.Unheard = nodesWhere(site, func(node *racks.Node) bool { _, heard := running[node.Name]; return !heard })
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		audited := Image{
			Name: name, Booting: racks.Fold(site.NodesBooting(name)), Holes: []Hole{}, Ignored: []Hole{},
			Running: nodesWhere(site, func(node *racks.Node) bool { return running[node.Name] == name }),
		}
		if err := audited.findHoles(site, source); err != nil {
			audited.Unchecked = err.Error()
		}
		report.Images = append(report.Images, audited)
	}
	return report
}

func (i *Image) findHoles(site *racks.Site, source Source) error {
	store := image.StoreOf(site)
	record, err := store.Get(i.Name)
	if err != nil {
		return err
	}
	i.Version = record.Version
	contents, err := store.Contents(record)
	for _, installed := range contents {
		for _, match := range source.database.Find(installed.Name, installed.Version) {
			hole := Hole{
				Package: installed.Name, Version: installed.Version, FixedIn: match.FixedIn, ID: match.ID, URL: match.URL(),
				Topic: strings.Join(strings.Fields(match.Topic), " "),
				CVEs:  append([]string{}, match.CVEs...), Advisories: append([]string{}, match.Advisories...),
			}
			if slices.ContainsFunc(site.Audit.Ignore, func(id string) bool { return strings.EqualFold(id, hole.ID) }) {
				i.Ignored = append(i.Ignored, hole)
			} else {
				i.Holes = append(i.Holes, hole)
			}
		}
	}
	return err
}

// Clean says that every image was checked and has no hole. It leaves out whether VuXML is current.
func (r Report) Clean() bool {
	return !slices.ContainsFunc(r.Images, func(i Image) bool { return len(i.Holes) > 0 || i.Unchecked != "" })
}

// Verdict sums an image up in a line.
func (i Image) Verdict() string {
	line := i.Name + " has no known hole"
	switch {
	case len(i.Holes) == 1:
		line = i.Name + " has 1 known hole"
	case len(i.Holes) > 1:
		line = fmt.Sprintf("%s has %d known holes", i.Name, len(i.Holes))
	case i.Unchecked != "":
		line = i.Name + " is not fully audited"
	}
	if len(i.Ignored) > 0 {
		line += fmt.Sprintf(" (%d ignored)", len(i.Ignored))
	}
	for _, part := range [][2]string{{"; runs on ", i.Running}, {"; is set to boot on ", i.Booting}, {"; not audited: ", i.Unchecked}} {
		if part[1] != "" {
			line += part[0] + part[1]
		}
	}
	return line
}

// Summary is the report in one line for Nagios, with the worst first.
func (r Report) Summary() string {
	var bad, good []string
	if r.VuXML.Stale != "" {
		bad = append(bad, r.VuXML.Stale)
	}
	for _, i := range r.Images {
		if len(i.Holes) > 0 || i.Unchecked != "" {
			bad = append(bad, i.Verdict())
		} else {
			good = append(good, i.Verdict())
		}
	}
	if len(r.Images) == 0 {
		good = append(good, "no node has an image")
	}
	if r.VuXML.Stale == "" {
		good = append(good, "VuXML is from "+r.VuXML.LastChange)
	}
	if r.Unheard != "" {
		good = append(good, "Not heard from: "+r.Unheard)
	}
	if r.VuXML.RefreshError != "" {
		good = append(good, r.VuXML.RefreshError)
	}
	return strings.Join(append(bad, good...), ". ")
}
