package archive

import (
	"archive/tar"
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

const maxManifestBytes = 64 << 20

// Manifest is the part of a package's +MANIFEST that a repository's catalogue has too.
type Manifest struct {
	Name           string                     `json:"name"`
	Version        string                     `json:"version"`
	ABI            string                     `json:"abi"`
	Deps           map[string]json.RawMessage `json:"deps"`
	ShlibsRequired []string                   `json:"shlibs_required"`
	ShlibsProvided []string                   `json:"shlibs_provided"`
}

// FullName gives NAME-VERSION.
func (m *Manifest) FullName() string { return m.Name + "-" + m.Version }

// Check refuses a name that could not be part of a file's name or of an image's record.
func (m *Manifest) Check() error {
	if m.Name == "" || strings.ContainsAny(m.FullName(), "/\t\n") {
		return fmt.Errorf("%q is not a package name", m.FullName())
	}
	return nil
}

// ReadManifest decodes a package's +MANIFEST into a Manifest, or a struct that embeds one, and gives its text.
func ReadManifest(file string, into interface{ Check() error }) (text []byte, err error) {
	err = Read(file, func(entry *tar.Header, content io.Reader) (err error) {
		if entry.Name != "+MANIFEST" {
			return nil
		}
		if entry.Size > maxManifestBytes {
			return fmt.Errorf("+MANIFEST is over %d MB", maxManifestBytes>>20)
		}
		if text, err = io.ReadAll(content); err != nil {
			return err
		}
		return errStop
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if err := json.Unmarshal(text, into); err != nil {
		return nil, fmt.Errorf("%s has no readable +MANIFEST: %w", file, err)
	}
	if err := into.Check(); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return text, nil
}
