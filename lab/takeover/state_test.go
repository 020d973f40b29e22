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
		before := l.keepReleasedState(t)
		l.installToday(t)
		l.checkKilledMigrations(t, before, "muster run -c true @all", "-e layout.json", "-e /var/private/secrets", "-e /var/private/secrets/store", "-e /var/private/originals",
			"-e /var/private/.gitignore", "! -e secrets/store", "-L secrets", "-e machines.json")
		l.Sh(t, "grep -c state_format /var/lib/muster/layout.json /var/lib/muster/scheduler.json; muster user remove ada; ! id ada")
		l.finishRunningJob(t)
	})
}

// factsAndSecrets runs in STATE, and prints what a migration must keep.
const factsAndSecrets = `muster status --json | grep -c '` + drainReason + `'; muster health history | grep -c drained
(cd secrets; grep -v '^munge ' store | cat - id_ed25519 bmc/* | cksum)`

func (l releasedLab) inState() string { return "cd " + l.HeadPlatform().StateDir + "; " }

// keepReleasedState copies what a migration changes, and gives the output of factsAndSecrets.
func (l releasedLab) keepReleasedState(t *testing.T) string {
	t.Helper()
	return l.Sh(t, l.inState()+"mkdir /var/released; cp -a *.json secrets originals drain /var/released; "+factsAndSecrets)
}

// checkKilledMigrations kills an apply for each of the marks, once that expression of test(1) is true in STATE.
// The script afterKill must then succeed.
func (l releasedLab) checkKilledMigrations(t *testing.T, before, afterKill string, marks ...string) {
	t.Helper()
	l.addSetting(t, `\[head\]`, `private = "/var/private"`)
	for _, mark := range marks {
		l.Sh(t, l.inState()+fmt.Sprintf(`rm -rf *.json secrets originals drain /var/private; cp -a /var/released/* .
muster apply >/dev/null 2>&1 &
until [ %s ] || ! kill -0 $! 2>/dev/null; do :; done; kill -KILL $! 2>/dev/null || :; wait
`, mark)+afterKill)
		l.Is(t, l.inState()+"muster apply >/dev/null 2>&1; muster apply --check; "+factsAndSecrets, before)
		l.Is(t, l.inState()+"realpath secrets; find . -path ./images -prune -o -name store -print -o -name originals -print", "/var/private/secrets")
	}
}

// addSetting puts a line into cluster.toml, below the one that starts with the pattern.
func (l releasedLab) addSetting(t *testing.T, pattern, line string) {
	t.Helper()
	l.Sh(t, "cd "+l.HeadPlatform().SiteDir+"; text=$(sed '/^"+pattern+"/a\\\n"+line+`
' cluster.toml); printf '%s\n' "$text" >cluster.toml`)
}
