package services_test

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"muster/internal/state"
)

// eachImport visits the imports of the Go files in and below dir, but not those of tests.
func eachImport(t *testing.T, dir string, visit func(file, path string)) {
	t.Helper()
	err := filepath.WalkDir(filepath.Join("..", dir), func(file string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(file, ".go") && !strings.HasSuffix(file, "_test.go") {
			for _, path := range importsOf(t, file) {
				visit(strings.TrimPrefix(file, "../"), path)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// checkImports fails if dir imports a package of muster's that is neither its own nor in or below one of allowed.
func checkImports(t *testing.T, dir string, allowed ...string) {
	t.Helper()
	eachImport(t, dir, func(file, path string) {
		path, ours := strings.CutPrefix(path, "muster/")
		if ours && !state.Within(path, dir) && !slices.ContainsFunc(allowed, func(tree string) bool { return state.Within(path, tree) }) {
			t.Errorf("%s imports %s, but may import only %s", file, path, strings.Join(allowed, ", "))
		}
	})
}

func TestServicesImportNeitherEachOtherNorOps(t *testing.T) {
	for _, dir := range serviceDirs(t) {
		// docs/examples has no code, only the files that are installed for users.
		checkImports(t, dir, "racks", "internal/service", "internal/platform", "internal/command", "internal/state", "docs/examples")
	}
}

func TestRacksRunsNoProgram(t *testing.T) {
	dirs := []string{"racks", "internal/platform", "internal/state"}
	for _, dir := range dirs {
		checkImports(t, dir, dirs...)
		eachImport(t, dir, func(file, path string) {
			if path == "os/exec" {
				t.Errorf("%s imports os/exec", file)
			}
		})
	}
}
