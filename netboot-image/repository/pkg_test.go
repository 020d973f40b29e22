package repository_test

import (
	"archive/tar"
	"io"
	"os"
	"os/exec"
	"testing"

	"muster/netboot-image/archive"
	fake "muster/netboot-image/imagetest"
)

// sh runs a script in the client's directory, for tests of repositories that the real pkg makes.
func (c *client) sh(script string) {
	c.t.Helper()
	for _, program := range []string{"pkg", "openssl"} {
		if _, err := exec.LookPath(program); err != nil {
			c.t.Skip("needs FreeBSD's pkg, and openssl, on the PATH")
		}
	}
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = c.dir, append(os.Environ(), "ABI=FreeBSD:15:amd64", "OSVERSION=1501000")
	if out, err := cmd.CombinedOutput(); err != nil {
		c.t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// createPackages has pkg make grid-2, which depends on lib-1.
func (c *client) createPackages(dir string) {
	const common = "origin: a/b\ncomment: c\ndesc: d\nmaintainer: m\nwww: w\nprefix: /usr/local\n"
	c.write("lib.ucl", common+"name: lib\nversion: \"1\"\n")
	c.write("grid.ucl", common+"name: grid\nversion: \"2\"\ndeps: {lib: {origin: a/b, version: \"1\"}}\n")
	c.write("stage/usr/local/lib/lib.so", "lib")
	c.write("plist", "lib/lib.so\n")
	c.sh("pkg create -l 1 -M lib.ucl -p plist -r stage -o " + dir + "; pkg create -l 1 -M grid.ucl -o " + dir)
}

// forge changes the catalogue's text, and keeps its signature.
func (c *client) forge() {
	var members []fake.Entry
	must(c.t, archive.Read(c.path("repo/data.pkg"), func(entry *tar.Header, content io.Reader) error {
		text, err := io.ReadAll(content)
		if entry.Name == "data" {
			text = append(text, ' ')
		}
		members = append(members, fake.File(entry.Name, 0o644, string(text)))
		return err
	}))
	must(c.t, fake.WriteCatalog(c.path("repo"), members...))
}

func TestEachOfPkgsSignersIsChecked(t *testing.T) {
	pkgKey := func(signer string) string { return "pkg key --create -t " + signer + " key >key.pub" }
	opensslKey := func(curve string) string {
		return "openssl ecparam -genkey -noout -name " + curve + " -outform DER -out key; openssl ec -inform DER -in key -pubout -outform DER -out key.pub"
	}
	for name, signer := range map[string]struct{ kind, makeKey string }{
		"rsa":       {"rsa", pkgKey("rsa")},
		"ecdsa":     {"ecdsa", pkgKey("ecdsa")},
		"eddsa":     {"eddsa", pkgKey("eddsa")},
		"ecc":       {"ecc", pkgKey("ecc")},
		"secp384r1": {"ecdsa", opensslKey("secp384r1")},
		"secp521r1": {"ecdsa", opensslKey("secp521r1")},
	} {
		t.Run(name, func(t *testing.T) {
			c := newClient(t)
			c.createPackages("repo")
			c.sh(signer.makeKey + "; pkg repo repo " + signer.kind + ":key")
			c.refuses("grid", "its signature comes without a key")
			c.options.Keys = c.path("key.pub")
			c.gets("grid", "lib-1 grid-2")
			c.forge()
			c.refuses("grid", "is forged")

			c.write("sign", `read sum; printf 'TYPE\n`+signer.kind+`\nSIGNATURE\n'
				printf %s "$sum" | pkg key --sign -t `+signer.kind+` key; printf '\nCERT\n'; cat key.pub; echo END`)
			c.sh("pkg repo repo signing_command: sh sign")
			c.options.Keys = c.path("keys")
			c.refuses("grid", "is not signed by a trusted key")
			c.sh(`printf 'function: sha256\nfingerprint: %s\n' $(openssl dgst -sha256 -r key.pub | cut -c -64) >keys/trusted/key`)
			c.gets("grid", "lib-1 grid-2")
			c.forge()
			c.refuses("grid", "is forged")

			must(t, os.Remove(c.path("repo/data.pkg")))
			c.gets("grid", "lib-1 grid-2") // from packagesite.pkg
			c.sh("mkdir keys/revoked; cp keys/trusted/key keys/revoked")
			c.refuses("grid", "is revoked")
		})
	}
	t.Run("brainpool", func(t *testing.T) {
		c := newClient(t)
		c.createPackages("repo")
		c.sh(opensslKey("brainpoolP256r1") + "; pkg repo repo ecdsa:key")
		c.options.Keys = c.path("key.pub")
		c.refuses("grid", "a kind that muster cannot check")
	})
}

func TestPkgsLayoutsAreRead(t *testing.T) {
	for _, options := range []string{"", "--list-files", "--hash", "--hash --symlink"} {
		t.Run(options, func(t *testing.T) {
			c := newClient(t)
			c.createPackages("repo/.real_2/All")
			c.layOutAsPoudriere()
			must(t, os.Mkdir(c.path("repo/.real_2/All/Hashed"), 0o755)) // pkg 2.8.4 on Linux fails to make it, and hangs
			check := func() {
				t.Helper()
				for _, words := range []string{"*", "grid", "grid-2.pkg"} {
					c.gets(words, "lib-1 grid-2")
				}
			}
			c.options.Keys = ""
			// pkg finds no packages under a hidden name.
			const show, hide = "mv repo/.real_2 build; ", "; mv build repo/.real_2"
			c.sh(show + "pkg repo " + options + ` "$PWD/build"` + hide)
			check()
			c.sh(show + "pkg key --create key >key.pub; pkg repo " + options + ` "$PWD/build" key` + hide)
			check()
			c.options.Keys = c.path("key.pub")
			check()
			c.serve()
			check()

			c.sh("rm -r cache; for file in $(find repo/.real_2 -type f -name 'lib-1*'); do printf X | dd of=$file bs=1 seek=40 conv=notrunc; done")
			c.refuses("grid", "does not match its checksum")
		})
	}
}
