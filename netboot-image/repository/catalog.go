package repository

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"muster/netboot-image/archive"
)

// The catalogue of all FreeBSD's ports is under 100 MB.
const (
	maxCatalogBytes = 512 << 20
	maxKeyBytes     = 1 << 20
	maxMembers      = 16
)

// catalogFiles are tried in this order. pkg writes packagesite too, and before version 1.21 only that.
var catalogFiles = []struct{ file, member string }{
	{"data.pkg", "data"}, {"packagesite.pkg", "packagesite.yaml"}, {"packagesite.txz", "packagesite.yaml"},
}

var errNoCatalog = errors.New("has no catalogue")

// signedCatalog is a catalogue's text, not yet believed, and the signatures that came with it.
type signedCatalog struct {
	member     string
	text       []byte
	signatures []signature
}

func (r *Repository) readCatalog(ctx context.Context) (*signedCatalog, error) {
	for _, candidate := range catalogFiles {
		r.catalogFile = filepath.Join(r.options.Scratch, candidate.file)
		err := r.copyFile(ctx, candidate.file, r.catalogFile, maxCatalogBytes, nil)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		signed, err := unpackCatalog(r.catalogFile, candidate.member)
		if err != nil {
			return nil, fmt.Errorf("%s/%s is not a catalogue: %w", r.Location, candidate.file, err)
		}
		return signed, nil
	}
	return nil, fmt.Errorf("%s %w (data.pkg or packagesite.pkg); name the directory that has one, or make one with `pkg repo`", r.Location, errNoCatalog)
}

func unpackCatalog(file, member string) (*signedCatalog, error) {
	members := map[string][]byte{}
	err := archive.Read(file, func(entry *tar.Header, content io.Reader) error {
		limit := int64(maxKeyBytes)
		if entry.Name == member {
			limit = maxCatalogBytes
		}
		switch {
		case entry.Size > limit:
			return fmt.Errorf("%q in it is over %d MB", entry.Name, limit>>20)
		case members[entry.Name] != nil:
			return fmt.Errorf("it has %q twice", entry.Name)
		case len(members) == maxMembers:
			return fmt.Errorf("it has over %d files", maxMembers)
		}
		members[entry.Name] = make([]byte, entry.Size)
		_, err := io.ReadFull(content, members[entry.Name])
		return err
	})
	if err != nil {
		return nil, err
	} else if members[member] == nil {
		return nil, fmt.Errorf("it has no file %q", member)
	}
	signed := &signedCatalog{member: member, text: members[member]}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if stem, byCommand := strings.CutSuffix(name, ".sig"); byCommand {
			signed.signatures = append(signed.signatures, newSignature(members[name], members[stem+".pub"], true))
		} else if name == "signature" {
			signed.signatures = append(signed.signatures, newSignature(members[name], nil, false))
		}
	}
	return signed, nil
}

// parse gives the packages in the order of their paths, since pkg lists them in any order.
func (c *signedCatalog) parse() ([]*Package, error) {
	var data struct{ Packages []*Package }
	if c.member == "data" {
		if err := json.Unmarshal(c.text, &data); err != nil {
			return nil, err
		}
	} else {
		for lines := json.NewDecoder(bytes.NewReader(c.text)); lines.More(); {
			p := &Package{}
			if err := lines.Decode(p); err != nil {
				return nil, err
			}
			data.Packages = append(data.Packages, p)
		}
	}
	if len(data.Packages) == 0 || slices.Contains(data.Packages, nil) {
		return nil, errors.New("it has no list of packages")
	}
	for _, p := range data.Packages {
		if err := p.Check(); err != nil {
			return nil, err
		}
		if p.Path = path.Clean(p.Path); p.Path == "." || !filepath.IsLocal(p.Path) {
			return nil, fmt.Errorf("the path %q of %s is not in the repository", p.Path, p.Name)
		}
	}
	slices.SortFunc(data.Packages, func(a, b *Package) int { return strings.Compare(a.Path, b.Path) })
	return data.Packages, nil
}
