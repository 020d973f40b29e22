package takeover_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"muster/internal/command"
)

// repository is the top of the source tree, as seen from this package.
const repository = "../.."

// forEachRelease runs test once for each commit in releases.txt.
func forEachRelease(t *testing.T, test func(t *testing.T, commit string)) {
	t.Helper()
	list, err := os.ReadFile("releases.txt")
	must(t, err)
	found := false
	for line := range strings.Lines(string(list)) {
		if commit := strings.TrimSpace(line); commit != "" && !strings.HasPrefix(commit, "#") {
			found = true
			t.Run(commit, func(t *testing.T) { test(t, commit) })
		}
	}
	if !found {
		t.Fatal("releases.txt names no commit")
	}
}

// buildRelease builds muster as it was at a commit, and gives the binary's path. environment is for go build.
func buildRelease(t *testing.T, commit string, environment ...string) string {
	t.Helper()
	top, err := filepath.Abs(repository)
	must(t, err)
	if _, err := os.Stat(filepath.Join(top, ".git")); os.IsNotExist(err) {
		t.Skipf("cannot build the release %s: this source tree has no git history", commit)
	}
	git := func(args ...string) (string, error) {
		// The tests run as root, in a clone that may be a user's.
		return command.Run(t.Context(), append([]string{"git", "-c", "safe.directory=" + top, "-C", top}, args...)...)
	}
	source := t.TempDir()
	archive, binary := filepath.Join(source, "source.tar"), filepath.Join(source, "muster")
	if _, err := git("archive", "-o", archive, commit); err != nil {
		if shallow, _ := git("rev-parse", "--is-shallow-repository"); shallow == "true\n" {
			t.Skipf("cannot build the release %s: this clone is shallow; run `git fetch --unshallow`", commit)
		}
		t.Fatalf("releases.txt names %s: %v", commit, err)
	}
	_, err = command.Run(t.Context(), "tar", "-xf", archive, "-C", source)
	must(t, err)
	// Not command.Run: on a busy machine with an empty build cache, this outlasts its time limit.
	build := exec.CommandContext(t.Context(), "go", "build", "-C", source, "-buildvcs=false", "-o", binary, "./cmd/muster")
	build.Env = slices.Concat(os.Environ(), []string{"CGO_ENABLED=0"}, environment)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building the release %s: %v\n%s", commit, err, out)
	}
	return binary
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
