package guard_test

import (
	"fmt"
	"strings"
	"testing"

	"muster/lab/labtest"
)

const (
	// everything is all that a refusal must leave as it was.
	everything = `cd $state; cat $site/*.* /etc/hosts /etc/passwd known_hosts dnsmasq/* nodeconf/nodes/* | cksum
		find secrets/ -type f -exec cat {} + 2>/dev/null | cksum`
	keep     = "cp $site/*.* $scratch/; "
	putBack  = "cp $scratch/cluster.toml $scratch/nodes.csv $site/; "
	jobs     = `qstat -u '*' | awk 'NR > 2 { print $1 }' | sort -u | xargs`
	addRack9 = `seq -f 0209000000%02g 1 10 | xargs muster node add --rack 9`
)

type cluster struct{ *labtest.Lab }

// refuses demands exit status 1, the way to force, and no change.
func (c cluster) refuses(t *testing.T, command string, wants ...string) {
	t.Helper()
	c.Sh(t, "before=$("+everything+")\n"+command+" || echo status $?\n"+`[ "$(`+everything+`)" = "$before" ] || { echo it changed something; exit 1; }`,
		append(wants, "nothing was changed", "--force", "status 1")...)
}

// run starts a job, and gives its number.
func (c cluster) run(t *testing.T, user, options string) string {
	t.Helper()
	job := c.As(user).Sh(t, "qsub -terse -o /dev/null -j y "+options+" -b y sleep 3000 | cut -d. -f1")
	c.Eventually(t, "qstat -u '*' -s r | awk '$1 == "+job+" && $5 == \"r\" { print \"runs\" }'", "runs")
	return job
}

// checkGuards runs on either head, while job runs on r01n01. It ends with r01n02 removed, and the user cy added.
func (lab cluster) checkGuards(t *testing.T, job string) {
	step, head, demo := labtest.Steps(t), lab.HeadPlatform(), lab.As("demo")
	count, names, last := len(lab.Nodes), strings.Join(lab.Nodes, " "), lab.Nodes[len(lab.Nodes)-1]
	folded := fmt.Sprintf("r01n[01-%02d]", count)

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
			lab.Sh(t, keep+"edit '"+edit+"' $site/nodes.csv")
			lab.refuses(t, "muster apply", "end job "+job)
			lab.Sh(t, putBack)
		}
	})
	step("power knows a busy node under its new name", func(t *testing.T) {
		if !lab.IsFreeBSD() { // that lab has BMCs
			if err := lab.Wire(t.Context(), false); err != nil {
				t.Fatal(err)
			}
		}
		lab.Fails(t, keep+"edit s/^r01n01/other/ $site/nodes.csv; muster power off other", "still knows as r01n01")
		lab.Sh(t, putBack)
	})
	step("files that lost their tails", func(t *testing.T) {
		lab.Sh(t, keep+`cd $site; edit '2,$d' nodes.csv; edit '/^\[\[mounts/,$d' cluster.toml`)
		all := []string{fmt.Sprintf("remove %d of the %[1]d nodes: %s", count, folded), "delete the accounts of demo", "remove r01n01, and end job " + job,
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
		const restore = "cd $private; rm -rf secrets; cp -a $scratch/secrets .; "
		lab.Sh(t, "cp -a $private/secrets $scratch/; muster --site $scratch/other init --name o --network 10.9.0.0/16 --head 10.9.0.1; muster --site $scratch/other render $scratch/out")
		records := []string{":", "rm ../muster/secrets-in-use.json"} // muster 0.1 kept none
		if lab.IsFreeBSD() {                                         // which is slow
			records = records[1:]
		}
		for _, record := range records {
			for harm, lost := range map[string]string{
				": >secrets/store":                                "the host keys of " + folded,
				"rm -r secrets":                                   "the head's ssh key",
				"edit '/" + last + "/,$d' secrets/store":          "the host keys of " + last,
				"edit /^password/d secrets/store":                 "password/console",
				"cp $scratch/other.state/secrets/store secrets/.": "the head's ssh key",
			} {
				lab.Sh(t, "cd $private; "+record+"; "+harm)
				lab.refuses(t, "muster apply", lost, "muster backup restore "+head.StateDir+".private/secrets --to /")
				lab.refuses(t, "muster render $scratch/out", lost)
				lab.Sh(t, restore+"muster apply")
			}
		}
		lab.Sh(t, "edit 's/^munge ./munge -/' $state/secrets/store")
		lab.refuses(t, "muster node add 020000000066", "(munge)")
		lab.Sh(t, restore+"muster apply; muster run -c true @all")
		if lab.IsFreeBSD() { // its STATE is a dataset, from which the nodes run
			return
		}
		lab.Sh(t, "mkdir /var/lib/aside; mv $state $private /var/lib/aside")
		lab.Fails(t, "muster apply", "the head's ssh key")
		lab.Sh(t, "rm -r $state $private; mv /var/lib/aside/* /var/lib; muster apply; muster run -c true @all")
	})
	step("a large part of the site", func(t *testing.T) {
		lab.Sh(t, addRack9)
		lab.refuses(t, "muster node remove 'r09n[01-05]'", fmt.Sprintf("remove 5 of the %d nodes", count+10))
		lab.Sh(t, keep+"edit /^r09/d $site/nodes.csv")
		lab.refuses(t, "muster apply", fmt.Sprintf("remove 10 of the %d nodes", count+10))
		lab.Sh(t, putBack+"muster node remove --no-apply 'r09n[01-04]'; muster node remove --no-apply 'r09n[05-08]'; muster apply")
		lab.Sh(t, "edit /^r09/d $site/nodes.csv; muster apply")
		lab.Sh(t, addRack9+"; muster node remove --force --no-apply @rack9; muster apply")
		lab.Is(t, "qconf -sel | xargs; ls $state | grep -c removals || :", names+"\n0")
	})
	step("a user", func(t *testing.T) {
		lab.Sh(t, "muster user add ada bob cy; muster user remove --no-apply bob; muster apply; ! id bob")
		// A removal excuses one deletion only.
		lab.Sh(t, "muster user add bob; "+keep+`edit '/^.users.bob/,/^uid/d' $site/cluster.toml`)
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
	step("the next apply lifts the quota that a killed one left", func(t *testing.T) {
		lab.Sh(t, `cd $scratch; printf '#!/bin/sh\ncase $* in -drqs*) kill -KILL $PPID; exit ;; esac\nexec %s "$@"\n' "$(command -v qconf)" >qconf; chmod +x qconf`)
		lab.Fails(t, "PATH=$scratch:$PATH muster node set r01n02 mac=020000000078")
		lab.Sh(t, "qconf -srqs muster_closed", "hosts r01n02 to slots=0")
		lab.Is(t, "muster apply >/dev/null 2>&1; qconf -srqsl", "muster_memory")
		lab.Sh(t, "muster node set r01n02 mac=021ab0000002")
	})
	step("apply starts a dead qmaster to ask it", func(t *testing.T) {
		stop := "control stop " + head.Qmaster.Name + "; control stop " + head.Munge.Name + "; "
		lab.Sh(t, "muster node add --name gone 020000000067; muster node remove --no-apply gone; "+stop)
		lab.refuses(t, "muster user remove cy", "cannot tell")
		lab.Sh(t, "muster apply", head.Qmaster.Name+" is not running", "remove gone")
		lab.Sh(t, stop+keep+"edit s/^r01n01/other/ $site/nodes.csv")
		lab.refuses(t, "muster apply", "end job "+job)
		lab.Sh(t, putBack)
	})
	step("force ends the jobs of a node, though others wait for it", func(t *testing.T) {
		array := lab.run(t, "demo", "-l h=r01n02 -t 1-9")
		lab.Sh(t, "muster node remove --force r01n02", "by force: remove r01n02, and end job")
		lab.Is(t, "qconf -sel | xargs; qconf -srqsl; muster apply", strings.Replace(names, " r01n02", "", 1)+"\nmuster_memory\nnothing to change")
		demo.Sh(t, "qdel "+array)
	})
}

func TestGuards(t *testing.T) {
	t.Parallel()
	lab, step := cluster{labtest.New(t, 3).EitherHead(t)}, labtest.Steps(t)
	job := lab.run(t, "demo", "-l h=r01n01")
	lab.checkGuards(t, job)

	step("force holds for a later apply, even on a dead node", func(t *testing.T) {
		lab.run(t, "demo", "-l h=r01n03")
		lab.Outer().Sh(t, "machine off 021ab0000003")
		lab.Sh(t, "muster node set --force --no-apply r01n03 name=spare; muster apply")
		lab.Is(t, "qconf -sel | xargs; "+jobs, "r01n01 spare\n"+job)
		lab.Sh(t, "muster node remove spare")
	})
	step("force frees a host that a job kept in the scheduler", func(t *testing.T) {
		// This is how muster 0.1 left a busy node that it had removed.
		lab.Sh(t, "cd $state; edit /r01n01/d $site/nodes.csv nodeconf/nodes/* dnsmasq/dhcp-hosts")
		lab.Fails(t, "muster apply", "r01n01 cannot be removed", "muster apply --force")
		lab.Sh(t, "muster apply --force; muster node add --name r01n01 020000000079", "end job "+job)
		lab.Is(t, jobs, "")
	})
	step("force replaces the secrets", func(t *testing.T) {
		lab.Sh(t, ": >$state/secrets/store; muster apply --force", "by force: replace secrets")
		lab.Is(t, "muster apply", "nothing to change")
	})
	step("the last node goes by command, and not by hand", func(t *testing.T) {
		lab.Sh(t, keep+"edit '2,$d' $site/nodes.csv")
		lab.refuses(t, "muster apply", "remove 1 of the 1 nodes")
		lab.Sh(t, putBack+"muster node remove r01n01")
	})
}
