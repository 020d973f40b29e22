package repository_test

import (
	"os"
	"testing"

	fake "muster/netboot-image/imagetest"
	"muster/netboot-image/repository"
)

func needs(names ...string) map[string]struct{} {
	deps := map[string]struct{}{}
	for _, name := range names {
		deps[name] = struct{}{}
	}
	return deps
}

func TestBaseSetsBringTheirLibraries(t *testing.T) {
	c := newClient(t)
	c.options.Kind = repository.Base
	c.publish(ourKey(), append(named("FreeBSD-kernel-generic-1 FreeBSD-kernel-generic-2 FreeBSD-kernel-man-1 FreeBSD-vi-1"),
		fake.Package{Name: "FreeBSD-set-minimal", Version: "1", Deps: needs("FreeBSD-runtime")},
		fake.Package{Name: "FreeBSD-runtime", Version: "1", Provides: []string{"libc.so.7"}},
		fake.Package{Name: "FreeBSD-also-libc", Version: "1", Provides: []string{"libc.so.7"}},
		fake.Package{Name: "FreeBSD-ssh", Version: "1", Needs: []string{"libc.so.7", "libcrypto.so.35"}},
		fake.Package{Name: "FreeBSD-openssl-lib", Version: "1", Provides: []string{"libcrypto.so.35"}, Needs: []string{"libz.so.6", "libnone.so.1"}},
		fake.Package{Name: "FreeBSD-zlib", Version: "1", Provides: []string{"libz.so.6"}},
		fake.Package{Name: "FreeBSD-arm", Version: "1", ABI: "FreeBSD:15:aarch64"},
	)...)
	const minimal = "FreeBSD-openssl-lib-1 FreeBSD-runtime-1 FreeBSD-set-minimal-1 FreeBSD-ssh-1 "
	c.gets("minimal kernel", "FreeBSD-kernel-generic-2 "+minimal+"FreeBSD-zlib-1")
	c.said("FreeBSD-openssl-lib needs libnone.so.1, which no base package has")
	c.gets("v* FreeBSD-set-minimal", minimal+"FreeBSD-vi-1 FreeBSD-zlib-1")
	c.refuses("base", "NANO_SETS names base", "its sets and kernels are: kernel-generic minimal")
	c.refuses("arm", "is for FreeBSD:15:aarch64")
}

// layOutAsPoudriere makes repo/.real_2 the published build, beside an earlier and an unfinished one.
func (c *client) layOutAsPoudriere() {
	for dir, packages := range map[string]string{".real_1": "grid-1", ".building": "grid-3"} {
		_, err := fake.WriteRepository(c.path("repo/"+dir), nil, named(packages)...)
		must(c.t, err)
	}
	must(c.t, os.MkdirAll(c.path("repo/.real_2/Latest"), 0o755))
	must(c.t, os.Symlink("../All/grid-2.pkg", c.path("repo/.real_2/Latest/grid.pkg")))
	must(c.t, os.Symlink(".real_2", c.path("repo/.latest")))
	for _, name := range []string{"All", "Latest", "data.pkg", "packagesite.pkg", "meta.conf"} {
		must(c.t, os.Symlink(".latest/"+name, c.path("repo/"+name)))
	}
}

func TestPoudrieresLayoutIsRead(t *testing.T) {
	for name, key := range map[string]*fake.Key{"signed": ourKey(), "unsigned": nil} {
		t.Run(name, func(t *testing.T) {
			c := newClient(t)
			if key == nil {
				c.options.Keys = ""
			}
			_, err := fake.WriteRepository(c.path("repo/.real_2"), key, append(named("lib-1"), fake.Package{Name: "grid", Version: "2", Deps: needs("lib")})...)
			must(t, err)
			c.layOutAsPoudriere()
			for _, words := range []string{"*", "grid", "grid-2", "All/g*.pkg"} {
				c.gets(words, "lib-1 grid-2")
			}
			if c.location += "/All"; key == nil {
				c.gets("*", "lib-1 grid-2")
			}
		})
	}
}

func TestLinksInAPlainDirectoryAreFollowed(t *testing.T) {
	c := newClient(t)
	c.options.Keys = ""
	_, err := fake.WriteRepository(c.path("elsewhere"), nil, named("grid-1")...)
	must(t, err)
	c.write("repo/._grid-1.pkg", "from a Mac")
	must(t, os.Symlink("../elsewhere", c.path("repo/linked")))
	must(t, os.Symlink("..", c.path("elsewhere/All/loop")))
	c.gets("*", "grid-1")
}
