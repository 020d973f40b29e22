package repository_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// serve makes the client read its repository by HTTP, with a password.
func (c *client) serve() *httptest.Server {
	if testing.Short() {
		c.t.Skip("-short: needs a loopback listener")
	}
	files := http.StripPrefix("/FreeBSD:15:amd64", http.FileServer(http.Dir(c.dir)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "secret" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		files.ServeHTTP(w, r)
	}))
	c.t.Cleanup(server.Close)
	c.location = "pkg+http://admin:secret@" + server.Listener.Addr().String() + "/FreeBSD:15:amd64/repo/"
	return server
}

func TestDownloadsAreCachedAndChecked(t *testing.T) {
	c := newClient(t)
	server := c.serve()
	catalog := c.publish(ourKey(), named("grid-8.1_2,1 lib+x-1 unwanted-1")...)
	c.gets("grid lib+x", "grid-8.1_2,1 lib+x-1")
	c.said("downloading grid-8.1_2,1")
	c.gets("grid lib+x", "grid-8.1_2,1 lib+x-1")
	c.said("")

	cached, err := os.ReadDir(c.path("cache/packages"))
	if err != nil || len(cached) != 2 {
		t.Fatalf("the cache has %v (%v)", cached, err)
	}
	c.write(filepath.Join("cache/packages", cached[0].Name()), "damaged")
	c.gets("grid", "grid-8.1_2,1")
	c.said("downloading grid-8.1_2,1")

	c.write("repo/All/unwanted-1.pkg", "forged")
	c.refuses("unwanted", "does not match its checksum in the catalogue of "+server.URL+"/FreeBSD:15:amd64/repo:")
	if now, _ := os.ReadDir(c.path("cache/packages")); len(now) != 2 {
		t.Errorf("a forged download left %v", now)
	}
	must(t, os.Remove(c.path("repo/All/unwanted-1.pkg")))
	c.refuses("unwanted", "is stale: it lists All/unwanted-1.pkg")

	c.options.Keys = ""
	c.refuses("grid", "is not signed by a trusted key")
	c.options.Keys = c.path("keys")
	c.location = strings.Replace(c.location, "secret", "wrong", 1)
	c.refuses("grid", "admin:xxxxx@", "401 Unauthorized")

	server.Close()
	c.location = c.path(fmt.Sprintf("cache/%x", sha256.Sum256([]byte(catalog))))
	c.gets("grid lib+x", "grid-8.1_2,1 lib+x-1")
}

func TestBadLocations(t *testing.T) {
	c := newClient(t)
	c.write("file", "")
	for location, cause := range map[string]string{
		"https://example.invalid/${ABI}/latest": "has a variable of pkg.conf",
		"ftp://example.invalid/latest":          "starts with https://",
		"file://" + c.path("absent"):            "NANO_PACKAGE_DIR: stat " + c.path("absent"),
		c.path("file"):                          "is not a directory",
		c.path("a\tb"):                          "control character",
	} {
		c.location = location
		c.refuses("grid", cause)
	}
}
