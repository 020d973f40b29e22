package guard_test

import (
	"testing"

	"muster/lab/labtest"
)

const (
	// everything is all that a refusal must leave as it was.
	everything = `cd /var/lib/muster; cat /etc/muster/*.* /etc/hosts /etc/passwd known_hosts dnsmasq/* nodeconf/nodes/* | cksum
		find secrets -type f -exec cat {} + 2>/dev/null | cksum`
	keep     = "cp /etc/muster/*.* /run/; "
	putBack  = "cp /run/cluster.toml /run/nodes.csv /etc/muster/; "
	jobs     = `qstat -u '*' | awk 'NR > 2 { print $1 }' | sort -u | xargs`
	addRack9 = `seq -f 0209000000%02g 10 | xargs muster node add --rack 9`
)

type cluster struct{ *labtest.Lab }

// refuses demands exit status 1, the way to force, and no change.
func (c cluster) refuses(t *testing.T, command string, wants ...string) {
	t.Helper()
	before := c.Sh(t, everything)
	c.Sh(t, command+" || echo status $?", append(wants, "nothing was changed", "--force", "status 1")...)
	c.Is(t, everything, before)
}

// run starts a job, and gives its number.
func (c cluster) run(t *testing.T, user, options string) string {
	t.Helper()
	job := c.As(user).Sh(t, "qsub -terse -o /dev/null -j y "+options+" -b y sleep 3000 | cut -d. -f1")
	c.Eventually(t, "qstat -u '*' -s r | awk '$1 == "+job+" && $5 == \"r\" { print \"runs\" }'", "runs")
	return job
}

func TestGuards(t *testing.T) {
	t.Parallel()
	lab := cluster{labtest.New(t, 3)}
	demo := lab.As("demo")
	step := func(name string, test func(*testing.T)) {
		if !t.Run(name, test) {
			t.FailNow()
		}
	}
	job := lab.run(t, "demo", "-l h=r01n01")

	step("a node with a job", func(t *testing.T) {
		ends := ", and end job " + job + " of demo"
		lab.refuses(t, "muster node remove r01n01", "remove r01n01"+ends)
		lab.refuses(t, "muster node remove --no-apply r01n01", "remove r01n01"+ends)
		lab.refuses(t, "muster node set r01n01 name=other", "rename r01n01 to other"+ends)
		lab.refuses(t, "muster node set r01n01 ip=10.5.7.7", "the address 10.5.7.7"+ends)
		lab.refuses(t, "muster node set r01n01 mac=020000000077", "the MAC 02:00:00:00:00:77"+ends)
		lab.Sh(t, "muster node set r01n01 groups=big comment=fine")
	})
	step("a node with a job, edited by hand", func(t *testing.T) {
		for _, edit := range []string{"/^r01n01/d", "s/^r01n01/other/", "s/10.5.1.1,/10.5.7.7,/", "s/:00:00:01,/:00:00:77,/"} {
			lab.Sh(t, keep+"sed -i '"+edit+"' /etc/muster/nodes.csv")
			lab.refuses(t, "muster apply", "end job "+job)
			lab.Sh(t, putBack)
		}
	})
	step("power knows a busy node under its new name", func(t *testing.T) {
		if err := lab.Wire(t.Context(), false); err != nil {
			t.Fatal(err)
		}
		lab.Fails(t, keep+"sed -i s/^r01n01/other/ /etc/muster/nodes.csv; muster power off other", "still knows as r01n01")
		lab.Sh(t, putBack)
	})
	step("files that lost their tails", func(t *testing.T) {
		lab.Sh(t, keep+`cd /etc/muster; sed -i '2,$d' nodes.csv; sed -i '/^\[\[mounts/,$d' cluster.toml`)
		all := []string{"remove 3 of the 3 nodes: r01n[01-03]", "delete the accounts of demo", "remove r01n01, and end job " + job,
			"remove the user demo, and end job " + job, "drop the mount /home, under the running job " + job}
		lab.refuses(t, "muster apply", all...)
		lab.refuses(t, "muster apply --dry-run", append(all, "-10.5.1.1")...)
		for _, command := range []string{"muster node add 020000000066", "muster user add eve", "echo secret | muster power password", "muster outage end"} {
			lab.refuses(t, command, "delete the accounts of demo")
		}
		lab.Sh(t, "muster apply --dry-run --force", "by force: delete the accounts of demo")
		lab.Sh(t, "muster node add --no-apply 020000000066 --rack 6")
		lab.Is(t, putBack+"muster apply; "+jobs, "nothing to change\n"+job)
	})
	step("lost secrets", func(t *testing.T) {
		const restore = "cd /var/lib/muster.private; rm -rf secrets; cp -a /run/secrets .; "
		lab.Sh(t, "cp -a /var/lib/muster.private/secrets /run/; muster --site /run/other init --name o --network 10.9.0.0/16 --head 10.9.0.1; muster --site /run/other render /run/out")
		for _, record := range []string{":", "rm ../muster/secrets-in-use.json"} { // muster 0.1 kept none
			for harm, lost := range map[string]string{
				": >secrets/store":                            "the host keys of r01n[01-03]",
				"rm -r secrets":                               "the head's ssh key",
				"sed -i '3,$d' secrets/store":                 "r01n03",
				"sed -i /^password/d secrets/store":           "password/console",
				"cp /run/other.state/secrets/store secrets/.": "the head's ssh key",
			} {
				lab.Sh(t, "cd /var/lib/muster.private; "+record+"; "+harm)
				lab.refuses(t, "muster apply", lost, "muster backup restore /var/lib/muster.private/secrets --to /")
				lab.refuses(t, "muster render /run/out", lost)
				lab.Sh(t, restore+"muster apply")
			}
		}
		lab.Sh(t, "sed -i 's/^munge ./munge -/' /var/lib/muster/secrets/store")
		lab.refuses(t, "muster node add 020000000066", "(munge)")
		lab.Sh(t, restore+"mkdir /var/lib/aside; mv /var/lib/muster /var/lib/muster.private /var/lib/aside")
		lab.Fails(t, "muster apply", "the head's ssh key")
		lab.Sh(t, "rm -r /var/lib/muster /var/lib/muster.private; mv /var/lib/aside/* /var/lib; muster apply; muster run -c true @all")
	})
	step("a large part of the site", func(t *testing.T) {
		lab.Sh(t, addRack9)
		lab.refuses(t, "muster node remove 'r09n[01-05]'", "remove 5 of the 13 nodes")
		lab.Sh(t, keep+"sed -i /^r09/d /etc/muster/nodes.csv")
		lab.refuses(t, "muster apply", "remove 10 of the 13 nodes")
		lab.Sh(t, putBack+"muster node remove --no-apply 'r09n[01-04]'; muster node remove --no-apply 'r09n[05-08]'; muster apply")
		lab.Sh(t, "sed -i /^r09/d /etc/muster/nodes.csv; muster apply")
		lab.Sh(t, addRack9+"; muster node remove --force --no-apply @rack9; muster apply")
		lab.Is(t, "qconf -sel | xargs; ls /var/lib/muster | grep -c removals || :", "r01n01 r01n02 r01n03\n0")
	})
	step("a user", func(t *testing.T) {
		lab.Sh(t, "muster user add ada bob cy; muster user remove --no-apply bob; muster apply; ! id bob")
		// A removal excuses one deletion only.
		lab.Sh(t, "muster user add bob; "+keep+`sed -i '/^.users.bob/,+1d' /etc/muster/cluster.toml`)
		lab.refuses(t, "muster apply", "delete the accounts of bob")
		lab.Sh(t, "muster apply --force; ! id bob")

		lab.As("ada").Sh(t, "qsub -h -t 1-9 -b y true")
		lab.run(t, "ada", "-l h=r01n02")
		lab.refuses(t, "muster user remove ada", "qdel -u ada")
		lab.Sh(t, "muster user remove --force ada; ! id ada")
		lab.Is(t, jobs, job)
	})
	step("a qmaster that hangs has not said no", func(t *testing.T) {
		const qmaster = " $(cat /var/spool/gridengine/qmaster/qmaster.pid)"
		lab.Sh(t, "kill -STOP"+qmaster)
		defer lab.Sh(t, "kill -CONT"+qmaster)
		lab.refuses(t, "muster user remove cy", "perhaps end jobs of cy: cannot tell")
	})
	step("force ends the jobs of a node, though others wait for it", func(t *testing.T) {
		array := lab.run(t, "demo", "-l h=r01n02 -t 1-9")
		lab.Sh(t, "muster node remove --force r01n02", "by force: remove r01n02, and end job")
		lab.Is(t, "qconf -sel | xargs; qconf -srqsl; muster apply", "r01n01 r01n03\nmuster_memory\nnothing to change")
		demo.Sh(t, "qdel "+array)
	})
	step("the next apply lifts the quota that a killed one left", func(t *testing.T) {
		lab.Sh(t, `cd /usr/local/bin; printf '#!/bin/sh\ncase $* in -drqs*) kill -KILL $PPID; exit ;; esac\nexec /usr/bin/qconf "$@"\n' >qconf; chmod +x qconf`)
		lab.Fails(t, "muster node set r01n03 mac=020000000078")
		lab.Sh(t, "rm /usr/local/bin/qconf; qconf -srqs muster_closed", "hosts r01n03 to slots=0")
		lab.Is(t, "muster apply >/dev/null 2>&1; qconf -srqsl", "muster_memory")
		lab.Sh(t, "muster node set r01n03 mac=021ab0000003")
	})
	step("force holds for a later apply, even on a dead node", func(t *testing.T) {
		lab.run(t, "demo", "-l h=r01n03")
		lab.Outer().Sh(t, "machine off 021ab0000003")
		lab.Sh(t, "muster node set --force --no-apply r01n03 name=spare; muster apply")
		lab.Is(t, "qconf -sel | xargs; "+jobs, "r01n01 spare\n"+job)
	})
	step("apply starts a dead qmaster to ask it", func(t *testing.T) {
		const stop = "systemctl stop gridengine-master; systemctl stop munge; "
		lab.Sh(t, "muster node remove --no-apply spare; "+stop)
		lab.refuses(t, "muster user remove cy", "cannot tell")
		lab.Sh(t, "muster apply", "gridengine-master is not running", "remove spare")
		lab.Sh(t, stop+keep+"sed -i s/^r01n01/other/ /etc/muster/nodes.csv")
		lab.refuses(t, "muster apply", "end job "+job)
		lab.Sh(t, putBack)
	})
	step("force frees a host that a job kept in the scheduler", func(t *testing.T) {
		// This is how muster 0.1 left a busy node that it had removed.
		lab.Sh(t, "cd /var/lib/muster; sed -i /r01n01/d /etc/muster/nodes.csv nodeconf/nodes/* dnsmasq/dhcp-hosts")
		lab.Fails(t, "muster apply", "r01n01 cannot be removed", "muster apply --force")
		lab.Sh(t, "muster apply --force; muster node add --name r01n01 020000000079", "end job "+job)
		lab.Is(t, jobs, "")
	})
	step("force replaces the secrets", func(t *testing.T) {
		lab.Sh(t, ": >/var/lib/muster/secrets/store; muster apply --force", "by force: replace secrets")
		lab.Is(t, "muster apply", "nothing to change")
	})
	step("the last node goes by command, and not by hand", func(t *testing.T) {
		lab.Sh(t, keep+"sed -i '2,$d' /etc/muster/nodes.csv")
		lab.refuses(t, "muster apply", "remove 1 of the 1 nodes")
		lab.Sh(t, putBack+"muster node remove r01n01")
	})
}
