package rotate

import (
	"slices"
	"strings"
	"testing"

	"muster/internal/state"
	"muster/internal/state/secrets"
	"muster/racks"
	"muster/services"
)

func TestEverySecretIsOfAKind(t *testing.T) {
	site, err := racks.Load("../../../racks/testdata/observatory")
	if err != nil {
		t.Fatal(err)
	}
	site.State, site.Backup.Volumes = state.Layout{Dir: t.TempDir(), Private: t.TempDir()}, "/var/volumes"
	site.Nodes[0].Power.Console = "/dev/cuau0"
	keys, err := secrets.Open(site)
	if err != nil {
		t.Fatal(err)
	}
	services.Render(site, keys)
	for _, name := range keys.Names("") {
		if !slices.ContainsFunc(kinds, func(k kind) bool { return strings.HasPrefix(name, k.prefix) }) {
			t.Errorf("nothing rotates the secret %s", name)
		}
	}
	if found := kindsIn(keys); len(found) != len(kinds) {
		t.Errorf("the site has %d of the %d kinds", len(found), len(kinds))
	}
}
