package image

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Difference is a file or an input that is not the same on both sides.
type Difference struct {
	// Change is added, removed or changed.
	Change string `json:"change"`
	// Subject is a file's path, or an input's kind and name.
	Subject string `json:"subject"`
	Detail  string `json:"detail,omitempty"`
}

func (d Difference) String() string {
	if d.Detail == "" {
		return d.Change + " " + d.Subject
	}
	return d.Change + " " + d.Subject + ": " + d.Detail
}

// Diff lists how image b differs from image a: in its inputs, then in its
// files as they are now.
func (s Store) Diff(a, b string) ([]Difference, error) {
	imageA, filesA, err := s.examine(a)
	if err != nil {
		return nil, err
	}
	imageB, filesB, err := s.examine(b)
	if err != nil {
		return nil, err
	}
	inputs := compare(inputEntries(imageA), inputEntries(imageB))
	return append(inputs, compare(filesA.without(nameFile, etcArchive), filesB.without(nameFile, etcArchive))...), nil
}

// Changes lists what has been changed in an image since it was built.
func (s Store) Changes(name string) ([]Difference, error) {
	image, now, err := s.examine(name)
	if err != nil {
		return nil, err
	}
	built, err := readInventory(filepath.Join(s.directory(name), inventoryFile), image.Digest)
	if err != nil {
		return nil, err
	}
	return compare(built, now), nil
}

// examine reads an image's files, leaving out the site's mount points.
func (s Store) examine(name string) (Image, inventory, error) {
	image, err := s.Get(name)
	if err != nil {
		return image, nil, err
	}
	mountPoints, err := s.madeMountPoints(name)
	if err != nil {
		return image, nil, err
	}
	files, _, err := takeInventory(filepath.Join(s.directory(name), "root"))
	return image, files.without(mountPoints...), err
}

func inputEntries(image Image) inventory {
	var entries inventory
	for _, input := range image.Inputs {
		e := &entry{path: input.Kind + " " + input.Name, content: input.SHA256}
		// A base package's version stands as its kind, so that a patch reads "15.1 to 15.1p1".
		if dash := strings.LastIndexByte(e.path, '-'); input.Kind == BasePackage {
			e.path, e.kind = e.path[:dash], e.path[dash+1:]
		}
		entries = append(entries, e)
	}
	return entries
}

func compare(before, after inventory) []Difference {
	earlier := make(map[string]*entry, len(before))
	for _, e := range before {
		earlier[e.path] = e
	}
	differences := []Difference{}
	matched := map[string]bool{}
	for _, e := range after {
		if old := earlier[e.path]; old == nil {
			differences = append(differences, Difference{Change: "added", Subject: e.path})
		} else if *old != *e {
			differences = append(differences, Difference{Change: "changed", Subject: e.path, Detail: describeChange(old, e)})
		}
		matched[e.path] = true
	}
	for path := range earlier {
		if !matched[path] {
			differences = append(differences, Difference{Change: "removed", Subject: path})
		}
	}
	slices.SortFunc(differences, func(a, b Difference) int { return cmp.Compare(a.Subject, b.Subject) })
	return differences
}

func describeChange(old, now *entry) string {
	if old.kind != now.kind {
		return old.kind + " to " + now.kind
	}
	var changes []string
	if old.content != now.content && now.kind == "link" {
		changes = append(changes, fmt.Sprintf("target %q to %q", old.content, now.content))
	} else if old.content != now.content {
		changes = append(changes, "content")
	}
	if old.mode != now.mode {
		changes = append(changes, fmt.Sprintf("mode %04o to %04o", old.mode, now.mode))
	}
	if old.uid != now.uid || old.gid != now.gid {
		changes = append(changes, fmt.Sprintf("owner %d:%d to %d:%d", old.uid, old.gid, now.uid, now.gid))
	}
	if old.sameAs != now.sameAs {
		changes = append(changes, "hard links")
	}
	return strings.Join(changes, ", ")
}
