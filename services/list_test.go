package services_test

import (
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"muster/internal/service/servicetest"
	"muster/internal/state"
)

// importsOf gives a Go file's imports. Unlike `go list`, it sees every system's files, and go test's cache sees what it reads.
func importsOf(t *testing.T, file string) (paths []string) {
	t.Helper()
	parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
	if err != nil {
		t.Fatal(err)
	}
	for _, spec := range parsed.Imports {
		paths = append(paths, strings.Trim(spec.Path.Value, `"`))
	}
	return paths
}

// serviceDirs gives the directories that list.go names, relative to the top of the tree.
func serviceDirs(t *testing.T) (dirs []string) {
	t.Helper()
	for _, path := range importsOf(t, "list.go") {
		if dir, ours := strings.CutPrefix(path, "muster/"); ours && !state.Within(dir, "racks") && !state.Within(dir, "internal") {
			dirs = append(dirs, dir)
		}
	}
	if len(dirs) == 0 {
		t.Fatal("list.go imports no service")
	}
	return dirs
}

func TestEveryServiceHasItsExpectedOutput(t *testing.T) {
	for _, dir := range serviceDirs(t) {
		for _, name := range []string{"render_test.go", servicetest.GoldenFile} {
			if _, err := os.Stat(filepath.Join("..", dir, name)); err != nil {
				t.Errorf("%s has no %s; see internal/service/servicetest", dir, name)
			}
		}
	}
}
