package state

import (
	"os"
	"path/filepath"
	"testing"
)

func open(t *testing.T, dir, private string) Layout {
	t.Helper()
	layout, err := Open(dir, private)
	must(t, err)
	return layout
}

// releasedState is a STATE as the first release left it.
func releasedState(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "site.state")
	for _, name := range []string{"known_hosts", "secrets/store", "secrets/bmc/default", "console/credentials.pem", "originals/etc/hosts"} {
		put(t, filepath.Join(dir, name), name)
	}
	return dir
}

func TestANewSiteKeepsItsSecretsBesideState(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "site.state")
	put(t, filepath.Join(dir, "images", "built before the first apply"), "")
	layout := open(t, dir, "")
	must(t, layout.Prepare())
	put(t, layout.KnownHosts(), "")
	put(t, layout.SecretStore(), "keys")
	if want := filepath.Join(dir, "..", "site.private"); layout.Private != want || textOf(filepath.Join(dir, "secrets", "store")) != "keys" {
		t.Errorf("the secrets are in %s, or STATE/secrets does not lead to them", layout.Private)
	}
	must(t, layout.layoutFile().Remove())
	if again := open(t, dir, ""); again.Private != layout.Private {
		t.Errorf("without layout.json they are sought in %s", again.Private)
	}
}

func TestAReleasedSiteKeepsItsSecretsWhereTheyAre(t *testing.T) {
	dir := releasedState(t)
	for _, harm := range []func() error{
		func() error { return nil },
		func() error { return os.RemoveAll(filepath.Join(dir, "secrets")) }, // a restore must find the same place
		open(t, dir, "").Prepare,
	} {
		must(t, harm())
		if layout := open(t, dir, ""); layout.Private != dir || layout.PendingMove() != "" {
			t.Errorf("got %+v", layout)
		}
	}
}

func TestAMoveThatIsCutShortLosesNothing(t *testing.T) {
	// These are MoveSecrets's steps. The test stops after each, as a kill would.
	steps := []func(from, to Layout) error{
		func(_, to Layout) error { return os.MkdirAll(to.Secrets(), 0o700) },
		func(from, to Layout) error { return copyTree(from.Secrets(), to.Secrets()) },
		func(from, to Layout) error { return copyTree(from.Originals(), to.Originals()) },
		func(_, to Layout) error { return to.Prepare() },
		func(from, _ Layout) error { return os.Remove(from.SecretStore()) },
		func(from, _ Layout) error { return os.RemoveAll(from.Secrets()) },
	}
	for done := range len(steps) + 1 {
		dir := releasedState(t)
		for _, target := range []string{t.TempDir(), t.TempDir() + "/new/private"} { // out of STATE, and then onwards
			from := open(t, dir, target)
			for _, step := range steps[:done] {
				must(t, step(from, Layout{Dir: dir, Private: target, leftover: from.Private}))
			}
			layout := open(t, dir, target)
			if textOf(layout.SecretStore()) != "secrets/store" || layout.PendingMove() != target {
				t.Fatalf("after %d steps: %+v", done, layout)
			}
			must(t, layout.Prepare())
			_, err := layout.MoveSecrets()
			must(t, err)

			layout = open(t, dir, "")
			got := textOf(layout.BMCPasswords("default")) + " " + textOf(layout.Originals("etc/hosts")) + " " + textOf(filepath.Join(dir, "secrets", "store"))
			info, err := os.Stat(layout.Secrets())
			if got != "secrets/bmc/default originals/etc/hosts secrets/store" || layout.Private != target || layout.PendingMove() != "" || err != nil || info.Mode().Perm() != 0o700 {
				t.Errorf("after %d steps and a whole move: %q in %+v", done, got, layout)
			}
			must(t, filepath.WalkDir(from.Private, func(path string, entry os.DirEntry, err error) error {
				if name := entry.Name(); name == "store" || name == "credentials.pem" {
					t.Errorf("after %d steps and a whole move, %s is left", done, path)
				}
				return err
			}))
		}
	}
}

func TestPlacesThatCannotHoldTheSecrets(t *testing.T) {
	dir, used, taken, alias := releasedState(t), t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "link")
	put(t, filepath.Join(used, "thesis"), "")
	put(t, filepath.Join(taken, "secrets", "store"), "another site's")
	must(t, os.Symlink(dir, alias))
	for private, want := range map[string]string{used: "since it has thesis", taken: "holds other secrets", alias: "cannot hold the secrets"} {
		_, err := open(t, dir, private).MoveSecrets()
		wantError(t, err, want)
	}
	for _, private := range []string{dir, dir + "/inner", filepath.Dir(dir)} {
		_, err := Open(dir, private)
		wantError(t, err, "must lie apart")
	}
	if textOf(open(t, dir, "").SecretStore()) != "secrets/store" {
		t.Error("the secrets are lost")
	}
}
