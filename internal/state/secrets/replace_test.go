package secrets

import (
	"os"
	"slices"
	"testing"

	"muster/internal/state"
	"muster/racks"
)

func TestAnOldSecretStaysUntilItIsRetired(t *testing.T) {
	site := &racks.Site{State: state.Layout{Dir: t.TempDir(), Private: t.TempDir()}}
	store, err := Open(site)
	reopen := func() {
		t.Helper()
		if err == nil {
			err = store.Save()
		}
		if err == nil {
			store, err = Open(site)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	reopen()
	first, other, password := store.HostKey("n1"), store.HostKey("n2"), store.Password("console")
	reopen()

	store.Replace("host/n1", "host/none")
	reopen()
	second := store.HostKey("n1")
	store.Replace("host/n1") // as after a kill
	reopen()
	if old, _ := store.OldKey("host/n1"); old != first || second == first || store.HostKey("n1") != second {
		t.Errorf("the keys were %s and then %s, but are %s and %s", first.Public, second.Public, old.Public, store.HostKey("n1").Public)
	}
	if names := store.Replaced(HostPrefix); !slices.Equal(names, []string{"host/n1"}) {
		t.Errorf("replaced: %q", names)
	}

	store.Retire("host/n1")
	reopen()
	if _, kept := store.Old("host/n1"); kept || store.HostKey("n1") != second || store.HostKey("n2") != other || store.Password("console") != password {
		t.Error("retiring kept the old key, or changed another secret")
	}
	if info, err := os.Stat(site.State.SecretStore()); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the store: %v, %v", info, err)
	}
}
