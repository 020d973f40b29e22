package repository_test

import (
	"os"
	"testing"

	fake "muster/netboot-image/imagetest"
	"muster/netboot-image/repository"
)

func TestAnOlderCatalogueIsStale(t *testing.T) {
	c := newClient(t)
	c.publish(ourKey(), named("rc-15.1p9 ssh-15.1p9")...)
	c.gets("ssh", "ssh-15.1p9")
	c.publish(ourKey(), named("rc-15.1p9 ssh-15.1p10")...)
	c.gets("ssh", "ssh-15.1p10")
	c.gets("ssh", "ssh-15.1p10")

	c.publish(ourKey(), named("rc-15.1p9 ssh-15.1p9")...)
	c.refuses("ssh", "is stale: it has ssh-15.1p9, and one that was accepted before had 15.1p10", "--allow-stale", c.path("accepted"))
	c.refuses("rc", "is stale")
	c.options.AllowStale = true
	c.gets("ssh", "ssh-15.1p9")
	c.said("warning: the catalogue of " + c.location + " is stale")
	c.options.AllowStale = false
	c.location += "/"
	c.refuses("ssh", "is stale")

	// One package goes back while another goes on.
	c.publish(ourKey(), named("rc-15.1p11 ssh-15.1p9")...)
	c.gets("rc", "rc-15.1p11")
	c.refuses("ssh", "is stale")
	must(t, os.RemoveAll(c.path("accepted")))
	c.gets("ssh", "ssh-15.1p9")
}

func TestAnOlderBuildOfOneVersionIsStale(t *testing.T) {
	c := newClient(t)
	publish := func(content, built string) {
		c.publish(ourKey(), fake.Package{Name: "grid", Version: "1", Annotations: map[string]string{"build_timestamp": built},
			Entries: []fake.Entry{fake.File("/usr/local/bin/grid", 0o755, content)}})
	}
	publish("first", "")
	c.gets("grid", "grid-1")
	publish("second", "2026-03-02T10:00:00+0000")
	c.gets("grid", "grid-1")
	publish("first", "")
	c.refuses("grid", "it has an older build of grid-1")
	publish("never seen", "2026-03-01T10:00:00+0000")
	c.refuses("grid", "it has an older build of grid-1")
	publish("third", "2026-03-03T10:00:00+0000")
	c.gets("grid", "grid-1")
}

func TestOnlySignedCataloguesAreRemembered(t *testing.T) {
	c := newClient(t)
	c.options.Kind = repository.Base
	c.publish(otherKey(), named("FreeBSD-rc-99")...)
	c.refuses("rc", "not signed by a trusted key")
	c.options.Keys = repository.NoKeys
	c.gets("rc", "FreeBSD-rc-99")
	c.options.Keys = c.path("keys")
	c.publish(ourKey(), named("FreeBSD-rc-15.1")...)
	c.gets("rc", "FreeBSD-rc-15.1")
}

func TestAnEarlierReleaseIsStaleAtTheFirstUse(t *testing.T) {
	c := newClient(t)
	c.options.Kind, c.location = repository.Base, c.path("FreeBSD:15:amd64/base_release_1")
	_, err := fake.WriteRepository(c.location, ourKey(), named("FreeBSD-rc-15.0p7")...)
	must(t, err)
	c.refuses("rc", "is stale: it is of FreeBSD 15.0, not 15.1")
	_, err = fake.WriteRepository(c.location, ourKey(), named("FreeBSD-rc-15.1")...)
	must(t, err)
	c.gets("rc", "FreeBSD-rc-15.1")
}

func TestPackagesMustMatchTheCatalogue(t *testing.T) {
	c := newClient(t)
	c.options.AllowStale = true
	c.publish(ourKey(), named("grid-1")...)
	c.write("repo/All/grid-1.pkg", "shorter")
	c.refuses("grid", "All/grid-1.pkg does not match its checksum in the catalogue")
	c.write("repo/All/grid-1.pkg", string(make([]byte, 10000)))
	c.refuses("grid", "All/grid-1.pkg does not match its checksum in the catalogue")
	must(t, os.Remove(c.path("repo/All/grid-1.pkg")))
	c.refuses("grid", "is stale: it lists All/grid-1.pkg, which is not there")
}
