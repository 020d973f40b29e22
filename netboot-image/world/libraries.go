package world

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

func (w *World) omittedFile() string { return filepath.Join(w.obj, "omitted-libraries") }

// NoteOmittedLibraries keeps, for InstallPackages, the base package of each shared library that the image lacks.
func (w *World) NoteOmittedLibraries(providers map[string]string) error {
	text, err := json.Marshal(providers)
	return errors.Join(err, os.WriteFile(w.omittedFile(), text, 0o644))
}

// ForgetOmittedLibraries removes that note.
func (w *World) ForgetOmittedLibraries() error { return os.RemoveAll(w.omittedFile()) }

// checkBaseLibraries refuses a package whose programs could not start in this image.
func (w *World) checkBaseLibraries(packages []*pkgFile) error {
	text, err := os.ReadFile(w.omittedFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var providers map[string]string
	if err := errors.Join(err, json.Unmarshal(text, &providers)); err != nil {
		return err
	}
	for _, p := range packages {
		for _, library := range p.ShlibsRequired {
			provides := func(other *pkgFile) bool { return slices.Contains(other.ShlibsProvided, library) }
			if providers[library] != "" && !slices.ContainsFunc(packages, provides) {
				return fmt.Errorf("%s needs %s; add the base package %s to NANO_SETS", p.Name, library, providers[library])
			}
		}
	}
	return nil
}
