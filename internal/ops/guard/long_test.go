package guard_test

import (
	"testing"

	"muster/lab/labtest"
)

func TestLongGuards(t *testing.T) {
	lab := cluster{labtest.FreeBSDHead(t).EitherHead(t)}
	t.Cleanup(func() { lab.Eventually(t, "muster nodes --fold --state reachable --state idle", "r01n[01-02]") })
	lab.KeepUsers(t, "ada", "bob", "cy")
	const putBackSecrets = "rm -rf $private/secrets; cp -a $scratch/kept $private/secrets"
	lab.Sh(t, "cp -a $private/secrets $scratch/kept")
	t.Cleanup(func() { lab.Sh(t, putBackSecrets+"; qdel -u demo,ada || true") })
	job := lab.run(t, "demo", "-l h=r01n01")
	lab.checkGuards(t, job)

	t.Run("force replaces the secrets, and the old ones can be put back", func(t *testing.T) {
		lab.Sh(t, "qdel "+job)
		lab.Eventually(t, "echo [$("+jobs+")]", "[]")
		lab.Sh(t, ": >$private/secrets/store; muster apply --force; muster apply --check", "by force: replace secrets")
		lab.Fails(t, "muster run -c true r01n01")
		lab.Sh(t, putBackSecrets+"; muster apply --force; muster run -c true r01n01")
	})
}
