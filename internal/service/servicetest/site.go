package servicetest

import (
	_ "embed"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/cryptotest"

	"github.com/rogpeppe/go-internal/txtar"

	"muster/internal/platform"
	"muster/internal/state"
	"muster/internal/state/secrets"
	"muster/racks"
	"muster/services"
)

//go:embed testdata/site.txtar
var siteArchive []byte

// renderSite moves the test into a new directory, and renders the shared site there for a head. mask hides its secrets in a text.
func renderSite(t *testing.T, system string) (site *racks.Site, plan services.Plan, mask func(string) string) {
	t.Helper()
	cryptotest.SetGlobalRandom(t, 1)
	t.Chdir(t.TempDir())
	const dir = "SITE"
	for _, file := range txtar.Parse(siteArchive).Files {
		path := filepath.Join(dir, file.Name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, file.Data, 0o644))
		must(t, os.Chmod(path, 0o644)) // An overlay keeps its mode, which must not depend on the umask.
	}
	site, err := racks.Load(dir)
	must(t, err)
	// Services sort and hash paths, so these must be the same in every run. Both heads have them, so that only real differences show.
	site.Dir, site.State = dir, state.Layout{Dir: "STATE", Private: "PRIVATE"}
	site.Platform = platform.ByName[system]
	must(t, secrets.SetBMCPassword(site, nil, "<BMC-password>"))
	keys, err := secrets.Open(site)
	must(t, err)

	plan = services.Render(site, keys)
	for name, err := range plan.Unrendered {
		t.Fatalf("%s cannot be rendered for %s: %v", name, system, err)
	}
	must(t, keys.Save())
	replacer := strings.NewReplacer(secretNames(t, site)...)
	return site, plan, func(text string) string { return maskStamps(maskPEM(replacer.Replace(text))) }
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
