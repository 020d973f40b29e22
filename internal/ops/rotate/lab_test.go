package rotate_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

const (
	fewServices = "[services]\nnfs = false\nnagios = false"
	backups     = "[backup]\nvolumes = '/var/backups/muster'"
)

func needsBacula(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("bacula-dir"); err != nil {
		t.Skipf("needs the packages of tools/debian/backups.list: %v", err)
	}
}

// setLink plugs in or pulls the cable of the lab's nth node.
func (c cluster) setLink(t *testing.T, n int, state string) {
	t.Helper()
	c.Outer().Sh(t, "ip link set m"+lab.MachineID(lab.NodeMAC(n))+" "+state)
}

// submitAllAlong submits a job every half second. finish fails unless just the jobs that qsub accepted ran, once each.
func (c cluster) submitAllAlong(t *testing.T) (finish func(*testing.T)) {
	t.Helper()
	demo := c.As(lab.DemoUser)
	demo.Sh(t, `rm -f enough; : >accepted; : >ran; (n=0; until [ -e enough ]; do
		n=$((n + 1)); if echo "echo $n >>ran" | qsub -j y -o /dev/null; then echo $n >>accepted; fi; sleep 0.5
	done; rm enough) >/dev/null 2>&1 </dev/null &`)
	return func(t *testing.T) {
		t.Helper()
		demo.Sh(t, "touch enough; while [ -e enough ]; do sleep 0.1; done; [ -s accepted ]")
		demo.Eventually(t, "sort -n ran | diff accepted - && echo same", "same")
	}
}

func TestRotation(t *testing.T) {
	t.Parallel()
	needsBacula(t)
	if err := lab.CanWire(); err != nil {
		t.Skip(err)
	}
	c, step := clusterOf(labtest.New(t, 3, fewServices, backups, "[groups.login]\nrole = 'login'")), labtest.Steps(t)
	demo := c.As(lab.DemoUser)
	if err := c.Wire(t.Context(), false, "r01n03"); err != nil {
		t.Fatal(err)
	}
	c.Sh(t, "muster node set --force r01n03 groups=login; muster power off --force r01n03")

	step("every kind changes under running jobs, and a node that is off boots with the new keys", func(t *testing.T) {
		c.saveOld(t)
		c.Sh(t, "cp /etc/bacula/bconsole.conf "+c.state+".private/console/credentials.pem ~/old")
		job := demo.Sh(t, "rm -f go; echo 'echo up; until [ -e go ]; do sleep 0.2; done; echo done' | qsub -terse -j y -o long.out")
		demo.Eventually(t, "cat long.out", "up")
		finish := c.submitAllAlong(t)
		out := c.Sh(t, "muster secrets rotate", "r01n03: off, and will boot with the new key", "ssh-keygen -R", "run `muster backup run`",
			"rotated the MUNGE key", "rotated Bacula's passwords", "rotated conserver's certificate")
		c.Sh(t, "qstat -u demo -s r | grep -w "+job)
		demo.Sh(t, "touch go")
		finish(t)
		demo.Is(t, "cat long.out", "up\ndone")

		c.Sh(t, "muster power on r01n03")
		shown := strings.Fields(c.Eventually(t, "ssh-keyscan -t ed25519 r01n03 2>/dev/null | ssh-keygen -lf -", "SHA256:"))[1]
		if !strings.Contains(out, "r01n03 ED25519 "+shown) {
			t.Errorf("the login node shows %s, which was not printed:\n%s", shown, out)
		}
		c.On("r01n03").Eventually(t, "munge -n", "MUNGE:")
		c.checkOnlyNewKeysWork(t, c.Nodes...)
		c.checkNothingIsLeft(t)
		c.Fails(t, "echo status dir | bconsole -c ~/old/bconsole.conf", "authorization problem")
		const listConsoles = "; console -n -C ~/old/console.cf -u"
		c.Sh(t, "cp "+c.state+".private/console/console.cf ~/old"+listConsoles, "r01n03")
		c.Fails(t, `sed -i "s,/[^ ]*credentials.pem,$HOME/old/credentials.pem," ~/old/console.cf`+listConsoles, "SSL")
		c.Is(t, "muster apply", "nothing to change")
		c.Sh(t, "muster history; muster doctor || true", "replaced the MUNGE key", "the backups have only the old secrets")
		c.Fails(t, "muster undo", "old secrets are not kept")
	})

	step("a backup in progress holds up its passwords", func(t *testing.T) {
		const catalog = "/var/lib/muster/libexec/catalog"
		// The job waits in the script that dumps the catalog, which apply then puts back.
		c.Sh(t, "cp /etc/bacula/bconsole.conf ~/before; echo 'touch /var/lib/muster/backup/work/waiting; while [ -e /var/lib/muster/backup/work/waiting ]; do sleep 0.1; done' >>"+catalog+
			"; echo 'run job=head yes' | bconsole; until [ -e /var/lib/muster/backup/work/waiting ]; do sleep 0.1; done")
		c.Fails(t, "muster secrets rotate backup", "a backup or restore is in progress")
		c.Sh(t, "cmp ~/before /etc/bacula/bconsole.conf; rm /var/lib/muster/backup/work/waiting")
		c.Eventually(t, "muster secrets rotate backup", "rotated Bacula's passwords")
		c.Fails(t, "muster backup list | grep -E 'failed|cancelled|running'")
	})

	step("a node that is cut off holds up the old keys, and is not locked out", func(t *testing.T) {
		c.saveOld(t)
		c.setLink(t, 2, "down")
		c.Fails(t, "muster secrets rotate", "r01n02: it does not answer", "The head keeps the old key", "The head still trusts their old keys", "The key has not changed", "rotated Bacula's")
		c.Fails(t, sshWith("~/old/id_ed25519", c.state+"/known_hosts", "r01n01"), "Permission denied")
		c.Is(t, "grep -c ^r01n01, "+c.state+"/known_hosts; grep -c ^r01n02, "+c.state+"/known_hosts; unmunge <~/old/credential | grep -c Success", "1\n2\n1")
		c.setLink(t, 2, "up")
		c.On("r01n02").Eventually(t, "hostname", "r01n02")
		c.Sh(t, "muster run @all -c true; muster apply; muster doctor || true", "nothing to change", "run `muster secrets rotate ssh`")
		if out := c.Sh(t, "muster secrets rotate", "going on with the last rotation", "rotated the MUNGE key"); strings.Contains(out, "Bacula") {
			t.Errorf("a finished kind was rotated again:\n%s", out)
		}
		c.checkOnlyNewKeysWork(t, c.Nodes...)
		c.checkNothingIsLeft(t)
		c.On("r01n03").Sh(t, "su - demo -c 'timeout 200 qsub -sync y -b y -l h=r01n02 true'")
	})

	step("a BMC gets a new password, and refuses the old one", func(t *testing.T) {
		const bmc = "/var/lib/muster/secrets/bmc/"
		const login = "ipmitool -I lanplus -C 3 -N 2 -R 3 -H $(grep -o '10.5.249.[0-9]*' /etc/muster/nodes.csv) -U admin -f " + bmc
		c.Fails(t, "muster secrets rotate bmc @all", "no IPMI bmc in nodes.csv: r01n[01-02]")
		c.Sh(t, login+"default chassis power status; muster secrets rotate bmc r01n03; muster power status r01n03", "rotated the BMC passwords of r01n03")
		c.Fails(t, login+"default chassis power status", "Unable to establish")
		c.Sh(t, "cmp "+bmc+"r01n03 /var/lib/muster.private/console/passwords/r01n03")

		// So a kill leaves it, once the BMC has the password.
		c.Sh(t, "mv "+bmc+"r01n03 "+bmc+"next."+lab.NodeMAC(3).String()+"; muster power status r01n03")
		c.Sh(t, "muster secrets rotate bmc r01n03; "+login+"r01n03 chassis power status")
		c.Is(t, "ls "+bmc, "default\nr01n03")
	})
}

func TestLongRotationFaults(t *testing.T) {
	labtest.Long(t)
	needsBacula(t)
	c, step := clusterOf(labtest.New(t, 2, fewServices, backups)), labtest.Steps(t)
	demo := c.As(lab.DemoUser)

	step("a rotation that is killed at any step locks nobody out, and the next one finishes", func(t *testing.T) {
		job := demo.Sh(t, "rm -f go; echo 'echo up; until [ -e go ]; do sleep 0.2; done; echo done' | qsub -terse -j y -o long.out")
		demo.Eventually(t, "cat long.out", "up")
		for kind, files := range map[string][]string{
			"ssh":    {"secrets/store", "secrets-in-use.json", "secrets/id_ed25519", "nodeconf/common/ssh/authorized_keys/root"},
			"host":   {"secrets/store", "known_hosts", "nodeconf/nodes/10.5.1"},
			"munge":  {"secrets/store", "nodeconf/common/local/munge/munge.key", "/etc/munge/munge.key"},
			"backup": {"secrets/store", "/etc/bacula/bacula-sd.conf", "/etc/bacula/bacula-dir.conf"},
		} {
			for _, file := range files {
				// The kill comes as soon as the file is replaced.
				c.Sh(t, fmt.Sprintf(`cd %s; touch ~/started; muster secrets rotate %s >/dev/null 2>&1 &
					until [ %s -nt ~/started ]; do kill -0 $!; done; kill -KILL $!; ! wait $!`, c.state, kind, file))
				c.Eventually(t, "muster run @all -c true && echo in", "in")
				c.Sh(t, "muster secrets list | grep '^"+kind+" *unfinished'; muster secrets rotate "+kind, "rotated")
			}
		}
		c.Is(t, "muster apply; grep -c ^old/ "+c.state+"/secrets/store || true", "nothing to change\n0")
		c.Sh(t, "qstat -u demo -s r | grep -w "+job+"; muster backup run")
		demo.Sh(t, "touch go; timeout 200 qsub -sync y -b y true; cat long.out", "done")
	})

	step("nodes that lose the head while execd is stopped take the new key, and start it", func(t *testing.T) {
		// The site's lock stops the rotation at the history, with the new key saved and served to no one.
		c.Sh(t, `exec 9</etc/muster; flock 9; muster secrets rotate munge 9<&- >/dev/null 2>&1 &
			until grep -q ^old/munge `+c.state+`/secrets/store; do sleep 0.1; done; kill -KILL $!`)
		c.On("r01n01").Fails(t, "pgrep -x sge_execd")
		c.Sh(t, "muster apply", "restart munge")
		demo.Sh(t, "timeout 200 qsub -sync y -b y -pe mpi 4 true")
		c.On("r01n01").Sh(t, "echo "+c.Sh(t, "munge -n")+" | unmunge")
		c.Sh(t, "muster secrets rotate munge")
	})

	step("the guard refuses a store from before the rotation, and a later backup brings back the right one", func(t *testing.T) {
		c.Sh(t, "cp "+c.state+"/secrets/store ~/store; muster secrets rotate host; muster backup run; mv ~/store "+c.state+"/secrets/store")
		c.Fails(t, "muster secrets rotate ssh", "no secret was changed", "the host keys of", "must be from after the rotation")
		c.Sh(t, "muster backup restore "+c.state+"/secrets --to /; muster apply; muster doctor || true", "nothing to change", "no rotation is unfinished")
	})

	step("an old key that is also in root_keys holds the rotation up", func(t *testing.T) {
		c.Sh(t, `cp /etc/muster/cluster.toml ~; printf '\n[access]\nroot_keys = ["%s"]\n' "$(ssh-keygen -yf `+c.state+`/secrets/id_ed25519)" >>/etc/muster/cluster.toml`)
		c.Fails(t, "muster secrets rotate ssh", "r01n[01-02]: it still accepts the old key")
		c.Sh(t, "cp ~/cluster.toml /etc/muster; muster secrets rotate ssh")
	})

	step("a push brings the MUNGE key to a node that was left behind", func(t *testing.T) {
		c.setLink(t, 2, "down")
		c.Sh(t, "muster secrets rotate munge --force", "going on without these nodes", "r01n02")
		c.setLink(t, 2, "up")
		c.Eventually(t, "muster doctor || true", "another MUNGE key than the head's: r01n02")
		c.Sh(t, "muster push r01n02")
		demo.Sh(t, "timeout 200 qsub -sync y -b y -l h=r01n02 true")
		c.On("r01n02").Sh(t, "echo "+c.Sh(t, "munge -n")+" | unmunge")
	})

	step("--force retires the keys, and ends a backup", func(t *testing.T) {
		c.saveOld(t)
		c.setLink(t, 2, "down")
		c.Sh(t, "echo 'sleep 600' >>/var/lib/muster/libexec/catalog; echo 'run job=head yes' | bconsole; until pgrep -fx 'sleep 600'; do sleep 0.1; done")
		c.Sh(t, "muster secrets rotate --force; muster history", "until they reboot", "ending Bacula's job", "forced the rotation of the head's ssh key without r01n02")
		c.checkNothingIsLeft(t)
		c.PowerCycle(t, 2)
		c.checkOnlyNewKeysWork(t, c.Nodes...)
		c.Sh(t, "muster backup run")
	})

	step("a site without MUNGE rotates its key too", func(t *testing.T) {
		c.saveOld(t)
		const setMunge = "sed -i 's/^munge = .*/munge = %t/' /etc/muster/cluster.toml; muster apply; muster user push"
		c.Sh(t, fmt.Sprintf(setMunge+"; muster secrets rotate; "+setMunge, false, true))
		c.checkOnlyNewKeysWork(t, c.Nodes...)
	})
}
