package repository_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	fake "muster/netboot-image/imagetest"
	"muster/netboot-image/repository"
)

func TestOnlyATrustedKeysCatalogueIsTaken(t *testing.T) {
	c := newClient(t)
	catalog := c.publish(ourKey(), named("grid-1")...)
	c.gets("grid", "grid-1")
	data, changed := fake.File("data", 0o644, catalog), fake.File("data", 0o644, catalog+" ")
	ours, others := ourKey().Sign("data", catalog), otherKey().Sign("second", catalog)
	theirSignatureOurKey := []fake.Entry{otherKey().Sign("data", catalog)[0], ours[1]}

	for cause, members := range map[string][]fake.Entry{
		"is not signed; sign it": {data},
		"is forged or damaged: its signature does not match the key " + ourKey().Fingerprint(): append(ours[:2:2], changed),
		"is forged or damaged": append(theirSignatureOurKey, data),
		"is not signed by a trusted key: its key " + otherKey().Fingerprint(): append(others[:2:2], data),
		"is not signed by a trusted key":                                      slices.Concat(others, ours[1:], []fake.Entry{data}),
		"its signature comes without a key":                                   {ours[0], data},
		`it has "data" twice`:                                                 append(ours[:2:2], data, changed),
		`it has no file "data"`:                                               ours,
		`does not know the signer "dsa"`:                                      {fake.File("data.sig", 0o644, "$PKGSIGN:dsa$x"), ours[1], data},
		`"data.pub" in it is over 1 MB`:                                       {fake.File("data.pub", 0o644, strings.Repeat(" ", 1<<20+1)), data},
	} {
		must(t, fake.WriteCatalog(c.location, members...))
		c.refuses("grid", c.location, cause)
	}

	must(t, fake.WriteCatalog(c.location, slices.Concat(others, ours, []fake.Entry{data})...))
	c.gets("grid", "grid-1")
	must(t, otherKey().WriteFingerprint(c.path("keys/revoked")))
	c.refuses("grid", "is signed by the key "+otherKey().Fingerprint()+", which is revoked")
	c.publish(ourKey(), named("grid-1")...)
	must(t, ourKey().WriteFingerprint(c.path("keys/revoked")))
	c.refuses("grid", "revoked")

	c.write("repo/data.pkg", "<html>Sign in to this network</html>")
	c.refuses("grid", "data.pkg is not a catalogue")
	must(t, os.Remove(c.path("repo/data.pkg")))
	c.refuses("grid", "has no catalogue")
}

func TestKeysComeFromTheAdminOrFromFreeBSD(t *testing.T) {
	c := newClient(t)
	c.options.Kind = repository.Base
	c.publish(ourKey(), named("FreeBSD-rc-15.1")...)
	c.write("ours.pub", ourKey().Public)
	c.write("other.pub", otherKey().Public)
	c.write("windows/trusted/key", "\ufeff# ours\r\nFunction = SHA256;\r\nfingerprint = "+strings.ToUpper(ourKey().Fingerprint())+";\r\n")
	c.write("windows/revoked/.keep", "")
	for _, keys := range []string{c.path("ours.pub"), c.path("windows"), repository.NoKeys} {
		c.options.Keys = keys
		c.gets("rc", "FreeBSD-rc-15.1")
	}
	c.write("keys/revoked/typo", "function: sha256\nfingerprint: "+ourKey().Fingerprint()[1:])
	c.write("commented/trusted/key", "function: sha256\n# fingerprint: "+ourKey().Fingerprint())
	for keys, cause := range map[string]string{
		"":                      "is not signed by a trusted key",
		c.path("other.pub"):     "forged, damaged or signed by another key",
		c.path("keys"):          "revoked/typo is not a fingerprint",
		c.path("commented"):     "trusted/key is not a fingerprint",
		c.path("keys/trusted"):  "there is no fingerprint in",
		c.path("repo/data.pkg"): "it is not a public key",
		c.path("absent"):        "the trusted keys: ",
	} {
		c.options.Keys = keys
		c.refuses("rc", cause)
	}
}

func TestADirectoryNeedsNoKeysUntilTheyAreNamed(t *testing.T) {
	c := newClient(t)
	c.options.Keys = ""
	c.publish(nil, named("grid-1")...)
	c.gets("*", "grid-1")
	c.said("")

	catalog := c.publish(ourKey(), named("grid-1")...)
	must(t, named("by-hand-1")[0].Write(c.location))
	c.gets("*", "grid-1 by-hand-1")
	c.said("was not checked; set NANO_PACKAGE_KEYS")
	c.options.Keys = c.path("keys")
	c.refuses("by-hand", "which is not in the catalogue")

	c.options.Keys = ""
	must(t, fake.WriteCatalog(c.location, append(ourKey().Sign("data", catalog), fake.File("data", 0o644, catalog+" "))...))
	c.refuses("grid", "forged")
	c.options.Keys = repository.NoKeys
	c.gets("grid", "grid-1")
}

func TestASignedCatalogueStaysInItsRepository(t *testing.T) {
	c := newClient(t)
	for catalog, cause := range map[string]string{
		`{"packages":[{"name":"grid","version":"1","repopath":"../keys/x.pkg"}]}`:  "is not in the repository",
		`{"packages":[{"name":"grid","version":"1/../..","repopath":"x.pkg"}]}`:    "is not a package name",
		`{"packages":[{"name":"grid","version":"1","repopath":"x","sum":"9$ab"}]}`: "of an unknown type",
		`{"packages":[null]}`: "no list of packages",
		`{"packages":`:        "cannot be read",
	} {
		must(t, fake.WriteCatalog(c.location, append(ourKey().Sign("data", catalog), fake.File("data", 0o644, catalog))...))
		c.refuses("grid", cause)
	}
}
