package repository_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	fake "muster/netboot-image/imagetest"
	"muster/netboot-image/repository"
)

var ourKey, otherKey = sync.OnceValue(fake.NewKey), sync.OnceValue(fake.NewKey)

// client reads the repository in dir/repo, and trusts ourKey.
type client struct {
	t        *testing.T
	dir      string
	location string
	options  repository.Options
	progress strings.Builder
}

func newClient(t *testing.T) *client {
	t.Helper()
	for _, program := range []string{"bsdcat", "xz"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip("needs " + program)
		}
	}
	c := &client{t: t, dir: filepath.Join(t.TempDir(), "a site's [directory]")}
	c.location = c.path("repo")
	c.options = repository.Options{
		Kind: repository.Ports, Keys: c.path("keys"), Accepted: c.path("accepted"), Cache: c.path("cache"), Progress: &c.progress,
	}
	must(t, ourKey().WriteFingerprint(c.path("keys/trusted")))
	return c
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (c *client) path(name string) string { return filepath.Join(c.dir, name) }

func (c *client) write(name, text string) {
	c.t.Helper()
	must(c.t, os.MkdirAll(filepath.Dir(c.path(name)), 0o755))
	must(c.t, os.WriteFile(c.path(name), []byte(text), 0o755))
}

// named makes empty packages from words such as "grid-8.1".
func named(words string) (packages []fake.Package) {
	for word := range strings.FieldsSeq(words) {
		dash := strings.LastIndexByte(word, '-')
		packages = append(packages, fake.Package{Name: word[:dash], Version: word[dash+1:]})
	}
	return packages
}

func (c *client) publish(key *fake.Key, packages ...fake.Package) (catalog string) {
	c.t.Helper()
	catalog, err := fake.WriteRepository(c.path("repo"), key, packages...)
	must(c.t, err)
	return catalog
}

// get gives the names and versions of the packages that it fetched.
func (c *client) get(words string) (string, error) {
	c.progress.Reset()
	c.options.Scratch = c.t.TempDir()
	repo, err := repository.Open(c.t.Context(), c.location, c.options)
	if err != nil {
		return "", err
	}
	var chosen []*repository.Package
	if c.options.Kind == repository.Base {
		chosen, err = repo.ChooseBase(strings.Fields(words), []string{"ssh", "absent"})
	} else {
		chosen, err = repo.Choose(strings.Fields(words))
	}
	if err != nil {
		return "", err
	}
	files, err := repo.Fetch(c.t.Context(), chosen)
	var names []string
	for i, file := range files {
		_, err := os.Stat(file)
		must(c.t, err)
		names = append(names, chosen[i].FullName())
	}
	return strings.Join(names, " "), err
}

func (c *client) gets(words, want string) {
	c.t.Helper()
	if got, err := c.get(words); got != want || err != nil {
		c.t.Errorf("for %q got %q (%v), want %q", words, got, err, want)
	}
}

func (c *client) refuses(words string, causes ...string) {
	c.t.Helper()
	_, err := c.get(words)
	for _, cause := range causes {
		if err == nil || !strings.Contains(err.Error(), cause) {
			c.t.Errorf("got error %v, want one with %q", err, cause)
		}
	}
}

func (c *client) said(want string) {
	c.t.Helper()
	if got := c.progress.String(); !strings.Contains(got, want) || want == "" && got != "" {
		c.t.Errorf("the progress is %q, want %q", got, want)
	}
}
