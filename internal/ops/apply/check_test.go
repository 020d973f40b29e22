package apply_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"muster/internal/ops/apply"
	"muster/lab/labtest"
)

func TestApplyForScriptsAndTheSecretsPlace(t *testing.T) {
	lab := labtest.New(t, 1, "[services]\ngmetad = false\nnagios = false")
	outcome := func(t *testing.T, flags, wantStatus string) (outcome apply.Outcome) {
		t.Helper()
		lab.Is(t, "muster apply --json "+flags+" >/run/outcome 2>/dev/null && echo 0 || echo $?", wantStatus)
		if err := json.Unmarshal([]byte(lab.Sh(t, "cat /run/outcome")), &outcome); err != nil {
			t.Fatal(err)
		}
		return outcome
	}
	writesHosts := func(change apply.Change) bool {
		return change.Service == "hosts" && strings.Contains(change.Text, "/etc/hosts")
	}

	t.Run("--check is silent until something differs, and changes nothing", func(t *testing.T) {
		const files = "find /etc /var/lib/muster /var/lib/muster.private -type f -printf '%T@ %p\\n' | sort | cksum"
		lab.Is(t, "muster apply --check", "")
		before := lab.Sh(t, "echo r01n09,02:00:00:00:00:09,10.5.1.9 >>/etc/muster/nodes.csv; "+files)
		lab.Sh(t, "muster apply --check 2>/dev/null || echo status $?", "hosts: write /etc/hosts", "status 1")
		found := outcome(t, "--check", "1")
		if i := slices.IndexFunc(found.Changes, writesHosts); !found.Changed || i < 0 || !strings.Contains(found.Changes[i].Diff, "+10.5.1.9\tr01n09") || found.Error != "" {
			t.Errorf("got %+v", found)
		}
		lab.Fails(t, "grep -F \"$(awk '$1 == \"host/r01n01\" { print $3 }' /var/lib/muster/secrets/store)\" /run/outcome")
		lab.Is(t, files, before)
	})
	t.Run("--json tells changes from none, and names what failed", func(t *testing.T) {
		if done := outcome(t, "", "0"); !done.Changed || !slices.ContainsFunc(done.Changes, writesHosts) {
			t.Errorf("the first: %+v", done)
		}
		lab.Is(t, "muster apply --json 2>/dev/null | tr -d ' \n'", `{"changed":false,"changes":[],"failures":{},"refused":false}`)
		lab.Sh(t, "mkdir /etc/muster/overlays; touch /etc/muster/overlays/stray")
		if failed := outcome(t, "", "1"); len(failed.Failures) != 1 || !strings.Contains(failed.Failures["overlays"], "stray") || failed.Refused {
			t.Errorf("with a bad overlay: %+v", failed)
		}
		lab.Sh(t, "rm -r /etc/muster/overlays; muster node remove r01n09; systemctl stop dnsmasq")
		lab.Fails(t, "muster apply --check", "dnsmasq is not running")
		lab.Sh(t, "muster apply; muster apply --check")
	})
	t.Run("doctor sees secrets on an exported file system, and head.private moves them", func(t *testing.T) {
		lab.Sh(t, "muster doctor | grep -A1 ' secrets '", "warning", "same file system as the export /var/lib/muster/images", "head.private")
		store := lab.Sh(t, `mkdir /run/private; sed -i '/^\[head\]/a private = "/run/private"' /etc/muster/cluster.toml; cksum </var/lib/muster/secrets/store`)
		lab.Fails(t, "muster apply --check", "move the secrets to /run/private")
		lab.Sh(t, "muster apply; muster apply --check; muster run -c true r01n01; ssh r01n01 true")
		lab.Is(t, "cksum </run/private/secrets/store; ls /var/lib/muster.private", store)
		lab.Sh(t, "muster doctor | grep ' secrets '", "ok", "/run/private/secrets is on no exported file system")
		lab.Sh(t, "muster undo; muster apply --check; muster run -c true r01n01")
	})
}
