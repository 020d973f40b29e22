package rotate_test

import (
	"path/filepath"
	"strings"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

// cluster is a lab of either kind.
type cluster struct {
	*labtest.Lab
	state string
}

func clusterOf(l *labtest.Lab) cluster {
	if l.HeadPlatform().Name == "freebsd" {
		return cluster{l, "/var/db/muster"}
	}
	return cluster{l, "/var/lib/muster"}
}

// saveOld keeps what the rotation must make useless, in root's home on the head.
func (c cluster) saveOld(t *testing.T) {
	t.Helper()
	c.Sh(t, "rm -rf ~/old; mkdir -p -m 700 ~/old; cd "+c.state+"; cp -p secrets/id_ed25519 secrets/store known_hosts ~/old; munge -n --ttl 3600 >~/old/credential")
	t.Cleanup(func() { c.Sh(t, "rm -rf ~/old") })
}

// sshWith logs in with one key and one list of host keys, and nothing else.
func sshWith(key, knownHosts, node string) string {
	return "ssh -n -F /dev/null -o BatchMode=yes -o KexAlgorithms=curve25519-sha256 -o IdentitiesOnly=yes -o StrictHostKeyChecking=yes -o UserKnownHostsFile=/dev/null " +
		"-i " + key + " -o GlobalKnownHostsFile=" + knownHosts + " " + node + " true"
}

func (c cluster) checkOnlyNewKeysWork(t *testing.T, nodes ...string) {
	t.Helper()
	key, knownHosts := filepath.Join(c.state, "secrets/id_ed25519"), filepath.Join(c.state, "known_hosts")
	c.Fails(t, "unmunge <~/old/credential", "Invalid credential")
	old, fresh := c.Sh(t, "cat ~/old/credential"), c.Sh(t, "munge -n")
	for _, node := range nodes {
		c.Sh(t, sshWith(key, knownHosts, node))
		c.Fails(t, sshWith("~/old/id_ed25519", knownHosts, node), "Permission denied")
		c.Fails(t, sshWith(key, "~/old/known_hosts", node), "HOST IDENTIFICATION HAS CHANGED")
		c.On(node).Sh(t, "echo "+fresh+" | unmunge; ! echo "+old+" | unmunge", "Success", "Invalid credential")
	}
}

// checkNothingIsLeft looks for every old secret where muster writes, and for every new one in the history.
func (c cluster) checkNothingIsLeft(t *testing.T) {
	t.Helper()
	system := c.HeadPlatform()
	places := strings.Join([]string{c.state + "/", c.state + ".private", filepath.Dir(system.Munge.Config), filepath.Dir(system.BaculaDirector.Config)}, " ")
	const values = `awk '{ for (i = 2; i <= NF; i++) print $i }' `
	c.Is(t, values+"~/old/store >~/old/values; find "+places+" -name images -prune -o -type f -exec grep -lF -f ~/old/values {} + 2>/dev/null || true", "")
	c.Is(t, values+c.state+"/secrets/store >~/old/values; grep -rlF -f ~/old/values "+c.state+"/history || true", "")
	c.Is(t, "ls "+c.state+"/secrets/ | grep -v bmc; grep -c '^old/' "+c.state+"/secrets/store || true; grep -c id_ed25519.old /etc/ssh/ssh_config || true", "id_ed25519\nstore\n0\n0")
}

// startTasks starts a parallel job that never stops starting tasks on all of its nodes. finish fails if one of them failed.
func (c cluster) startTasks(t *testing.T, slots string) (finish func(*testing.T)) {
	t.Helper()
	demo := c.As(lab.DemoUser)
	job := demo.Sh(t, `rm -f stop tasks.out; echo 'until [ -e stop ]; do
	for host in $(cut -d " " -f 1 $PE_HOSTFILE); do qrsh -inherit -nostdin $host true || exit; done; echo task
done; echo finished' | qsub -terse -j y -o tasks.out -pe mpi `+slots)
	t.Cleanup(func() { _, _ = demo.Try("qdel " + job) })
	demo.Eventually(t, "cat tasks.out", "task")
	return func(t *testing.T) {
		t.Helper()
		rounds := demo.Sh(t, "grep -cx task tasks.out")
		demo.Eventually(t, "[ $(grep -cx task tasks.out) -gt $(("+rounds+" + 1)) ] || ! qstat -j "+job+" >/dev/null && echo over", "over")
		demo.Sh(t, "touch stop; for i in $(seq 100); do ! grep -qx finished tasks.out || break; sleep 0.3; done")
		demo.Is(t, "grep -v '^error: commlib error' tasks.out | uniq", "task\nfinished")
	}
}
