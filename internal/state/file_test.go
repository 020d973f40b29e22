package state

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, path, text string) {
	t.Helper()
	must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
}

func textOf(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestAFileOfTheFirstReleaseIsReadAndThenVersioned(t *testing.T) {
	file := File{Path: filepath.Join(t.TempDir(), "holds.json")}
	put(t, file.Path, `{"data":"a node may have this name","n1":"x"}`)
	for range 2 {
		value := map[string]string{}
		if found, err := file.Read(&value); !found || err != nil || len(value) != 2 || value["n1"] != "x" {
			t.Fatalf("got %v, %v, %v", value, found, err)
		}
		must(t, file.Write(value))
	}
	if got := textOf(file.Path); got != `{"state_format":1,"data":{"data":"a node may have this name","n1":"x"}}`+"\n" {
		t.Errorf("the file is %s", got)
	}
}

func TestFilesThatAreRefused(t *testing.T) {
	file := File{Path: filepath.Join(t.TempDir(), "holds.json")}
	for text, want := range map[string]string{
		`{"state_format":2,"data":["another shape"]}`: "is from a later muster: it has state format 2",
		`{"state_format":1}`:                          "is damaged",
		`{"state_format":1,"data":null}`:              "is damaged",
		`{"state_format":1,"data":{"n1":null}}`:       "is damaged",
		`{"state_format":1,"data":{"n1":"x"}`:         "is damaged",
		`{"state_format":0,"data":{"n1":"x"}}`:        "is damaged",
	} {
		put(t, file.Path, text)
		_, err := file.Read(&map[string]string{})
		wantError(t, err, want)
	}
}

func TestLocks(t *testing.T) {
	file := File{Path: filepath.Join(t.TempDir(), "upgrade", "progress.json")}
	ran := 0
	count := func() error { ran++; return nil }
	if locked, err := IfUnlocked(file.Dir(), count); locked || err != nil || ran != 0 {
		t.Errorf("with no directory: %v, %v, ran %d", locked, err, ran)
	}
	unlock, err := file.Lock()
	must(t, err)
	_, err = TryLockDir(file.Dir())
	if locked, _ := IfUnlocked(file.Dir(), count); !locked || !errors.Is(err, ErrLocked) || ran != 0 {
		t.Errorf("while it is locked: %v, %v, ran %d", locked, err, ran)
	}
	unlock()
	if locked, err := IfUnlocked(file.Dir(), count); locked || err != nil || ran != 1 {
		t.Errorf("afterwards: %v, %v, ran %d", locked, err, ran)
	}
}

func TestAWriteClearsAwayOnlyWhatAKilledOneLeft(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "site [new]")
	for _, name := range []string{".nodes.csv2077711195379348529", ".nodes.csv.swp", ".nodes.csv1"} {
		put(t, filepath.Join(dir, name), "x")
	}
	must(t, ReplaceFile(filepath.Join(dir, "nodes.csv"), nil, 0o644))
	if left, _ := os.ReadDir(dir); len(left) != 3 || textOf(filepath.Join(dir, ".nodes.csv2077711195379348529")) != "" {
		t.Errorf("the directory has %v", left)
	}
}
