package world

import (
	"encoding/json"

	"muster/netboot-image/archive"
)

// pkgFile is a .pkg file and what its +MANIFEST says.
type pkgFile struct {
	archive.Manifest
	Files   map[string]json.RawMessage `json:"files"`
	Users   []string                   `json:"users"`
	Groups  []string                   `json:"groups"`
	Scripts map[string]string          `json:"scripts"`

	file     string
	manifest []byte
}

func readPackages(files []string) (packages []*pkgFile, err error) {
	for _, file := range files {
		p := &pkgFile{file: file}
		if p.manifest, err = archive.ReadManifest(file, p); err != nil {
			return nil, err
		}
		packages = append(packages, p)
	}
	return packages, nil
}
