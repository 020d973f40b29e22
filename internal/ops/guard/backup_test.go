package guard_test

import (
	"os/exec"
	"testing"

	"muster/lab/labtest"
)

func TestGuardsAndBackups(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("bacula-dir"); err != nil {
		t.Skipf("needs the packages of tools/debian/backups.list: %v", err)
	}
	lab := cluster{labtest.New(t, 0, "[services]\nnfs = false\nganglia = false\nnagios = false", "[backup]\nvolumes = '/var/backups/muster'").EitherHead(t)}
	lab.Sh(t, "muster node add 020000000061 020000000062; muster user add ada")
	lab.Sh(t, "muster node remove --no-apply r01n02; muster user remove --no-apply ada; muster backup run")

	t.Run("the refusal's advice brings the secrets back", func(t *testing.T) {
		lab.Sh(t, "cd /var/lib/muster; rm secrets-in-use.json; sed -i /bacula-client/d secrets/store")
		lab.refuses(t, "muster apply", "(password/bacula-client)")
		lab.Sh(t, "rm -r /var/lib/muster.private/secrets; muster backup restore /var/lib/muster.private/secrets --to /; muster apply", "remove the account ada")
		lab.Is(t, "stat -c %a /var/lib/muster.private/secrets", "700")
	})
	t.Run("so does the path that the first release gave", func(t *testing.T) {
		lab.Sh(t, "rm -r /var/lib/muster.private/secrets; muster backup restore /var/lib/muster/secrets --to /; muster apply", "nothing to change")
		lab.Sh(t, "muster backup restore /var/lib/muster/secrets/store --to /var/old; cmp /var/old/var/lib/muster.private/secrets/store /var/lib/muster/secrets/store")
		lab.Fails(t, "muster backup restore /var/lib/muster/secrets/none --to /var/old", "does not have")
	})
	t.Run("a lost head is rebuilt from a backup with removals pending", func(t *testing.T) {
		lab.Sh(t, `for daemon in bacula-director bacula-sd bacula-fd dnsmasq gridengine-master munge; do systemctl stop $daemon; done
			rm -rf /etc/muster /var/lib/muster /var/lib/muster.private /var/lib/gridengine/default /var/spool/gridengine /etc/bacula/*.conf /etc/munge/munge.key
			userdel demo; printf '127.0.0.1\tlocalhost\n' >/etc/hosts`)
		lab.Sh(t, "muster backup rebuild /var/backups/muster", "the head is rebuilt")
		lab.Is(t, "qconf -sel; id -un demo; muster apply", "r01n01\ndemo\nnothing to change")
		lab.Sh(t, "muster history", "removed r01n02")
		lab.Is(t, "muster undo 3 >/dev/null 2>&1; qconf -sel", "r01n01\nr01n02")
	})
}
