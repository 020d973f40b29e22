package takeover_test

import (
	"fmt"
	"testing"
)

// TestStateMigratesUnderKills starts each time from the release's STATE, and kills the first apply a little later.
// That apply also moves the secrets, which is the longest step that a migration has.
func TestStateMigratesUnderKills(t *testing.T) {
	t.Parallel()
	forEachRelease(t, func(t *testing.T, commit string) {
		l := startReleasedLab(t, commit)
		l.Sh(t, "muster drain r01n02 -r '"+drainReason+"'; muster user add ada; echo common | muster power password")
		const facts = `muster status --json | grep -c '` + drainReason + `'; muster health history | grep -c drained`
		const secrets = "cd /var/lib/muster/secrets; grep -v '^munge ' store | cat - id_ed25519 bmc/* | cksum"
		before := l.Sh(t, facts+"; "+secrets)
		l.installToday(t)
		l.Sh(t, `mkdir /var/released; cd /var/lib/muster; cp -a *.json secrets originals drain /var/released
sed -i '/^\[head\]/a private = "/var/private"' /etc/muster/cluster.toml`)

		// Each kill comes when a step has left its mark.
		for _, mark := range []string{"-e layout.json", "-e /var/private/secrets", "-e /var/private/secrets/store", "-e /var/private/originals", "-e /var/private/.gitignore", "! -e secrets/store", "-L secrets", "-e machines.json"} {
			l.Sh(t, fmt.Sprintf(`cd /var/lib/muster; rm -rf *.json secrets originals drain /var/private; cp -a /var/released/* .
muster apply >/dev/null 2>&1 &
until [ %s ] || ! kill -0 $! 2>/dev/null; do :; done; kill -KILL $! 2>/dev/null || :; wait`, mark))
			l.Sh(t, "muster run -c true @all")
			l.Is(t, "muster apply >/dev/null 2>&1; muster apply --check; "+facts+"; "+secrets, before)
			l.Is(t, "cd /var/lib/muster; realpath secrets; find . -name store -o -name originals", "/var/private/secrets")
		}
		l.Sh(t, "grep -c state_format /var/lib/muster/layout.json /var/lib/muster/scheduler.json; muster user remove ada; ! id ada")
		l.finishRunningJob(t)
	})
}
