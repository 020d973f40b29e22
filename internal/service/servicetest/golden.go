// Package servicetest compares what a directory's services render for one shared site, on a FreeBSD and
// on a Debian head, with the directory's testdata/render.txtar. To accept a change, run
//
//	MUSTER_UPDATE=1 go test -short -run TestRender ./...
//
// and read the difference in git.
package servicetest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"muster/internal/service"
)

// GoldenFile is the expected output, relative to the service's directory.
const GoldenFile = "testdata/render.txtar"

const (
	updateCommand = "MUSTER_UPDATE=1 go test -short -run TestRender ./..."
	header        = `What this directory renders for internal/service/servicetest/testdata/site.txtar.
A section with no [head] is the same on both heads. Secrets and copied files are shown by <name>.
To update: ` + updateCommand + "\n\n"
)

// Golden fails unless the services render just what GoldenFile holds. A file that is copied
// from the test's directory, or from one of sourceDirs, is shown there by its path.
func Golden(t *testing.T, definitions []service.Definition, sourceDirs ...string) {
	t.Helper()
	var names []string
	for _, definition := range definitions {
		names = append(names, definition.Name)
	}
	sources := readSources(t, append([]string{"."}, sourceDirs...))
	golden, err := filepath.Abs(GoldenFile)
	must(t, err)
	archive := txtar.Archive{Comment: []byte(header)}
	for _, part := range merge(sections(t, "freebsd", names, sources), sections(t, "debian", names, sources)) {
		archive.Files = append(archive.Files, txtar.File{Name: part.title, Data: []byte(part.text)})
	}
	for _, name := range names {
		isSummary := func(file txtar.File) bool {
			return file.Name == "service "+name || strings.HasPrefix(file.Name, "service "+name+" [")
		}
		if !slices.ContainsFunc(archive.Files, isSummary) {
			t.Fatalf("%s is not rendered: list it in services/list.go, and turn it on in servicetest's testdata/site.txtar", name)
		}
	}
	got := txtar.Format(&archive)

	if os.Getenv("MUSTER_UPDATE") == "1" {
		must(t, os.MkdirAll(filepath.Dir(golden), 0o755))
		must(t, os.WriteFile(golden, got, 0o644))
	}
	want, err := os.ReadFile(golden)
	if !errors.Is(err, fs.ErrNotExist) {
		must(t, err)
	}
	if difference := udiff.Unified(GoldenFile, "rendered", string(want), string(got)); difference != "" {
		t.Errorf("the rendering has changed; if that is meant, run\n\t%s\n%s", updateCommand, difference)
	}
}
