package jail_test

import (
	_ "embed"
	"fmt"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"muster/lab/labtest"
)

// leftovers prints "none" once no job has a jail, mount, limit or private directory on the node.
const leftovers = `{ jls name; mount -p; rctl; ls /tmp /var/run/job-jails; } | grep 'job[0-9]*_[0-9]' || echo none`

//go:embed testdata/both-ways.sh
var bothWays string

// runJob submits a script and gives its output once it has ended.
func runJob(t *testing.T, user labtest.Shell, options, script string, wants ...string) string {
	t.Helper()
	return user.Sh(t, fmt.Sprintf(`cd; rm -f jail.out
		echo %s | timeout 240 qsub -sync y -j y -o jail.out %s >/dev/null
		cat jail.out; rm jail.out`, shellescape.Quote(script), options), wants...)
}

func TestFreeBSDJobJails(t *testing.T) {
	l := labtest.FreeBSD(t)
	if !l.ImageHas("etc/local/rc.d/sge_execd") {
		t.Skip("the lab's image has no Grid Engine; run `make packages` first")
	}
	demo, node, onNode := l.As("demo"), l.On(l.Nodes[0]), "-l hostname="+l.Nodes[0]

	t.Run("two users, one of whose jobs daemonizes", func(t *testing.T) {
		l.Sh(t, "muster user add neighbour")
		t.Cleanup(func() { l.Sh(t, "muster user remove neighbour") })
		node.Eventually(t, "id neighbour", "neighbour")

		job := demo.Sh(t, `echo 'echo x | tee /tmp/secret /var/tmp/secret; daemon -f sleep 7771; sleep 7772' |
			qsub -terse -j y -o /dev/null -l h_vmem=200M `+onNode)
		t.Cleanup(func() { _, _ = demo.Try("qdel " + job) })
		node.Eventually(t, "ps -axww -o command -J job"+job+"_0_all_q", "sleep 7772")
		node.Sh(t, "ps -ax -o comm -J 0", "sge_shepherd")
		node.Sh(t, "rctl; test ! -e /tmp/secret", fmt.Sprint("vmemoryuse:deny=", (200+64)<<20), "maxproc:deny=512")

		seen := runJob(t, l.As("neighbour"), onNode, `ps -axww -o user,command; ls /tmp /var/tmp
			touch /tmp/mine $TMPDIR/mine && echo writable`, "neighbour", "writable")
		for _, hidden := range []string{"sleep 777", "secret", "sshd", "sge_shepherd", job + ".1.all.q\n"} {
			if strings.Contains(seen, hidden) {
				t.Errorf("the neighbour's job sees %q:\n%s", hidden, seen)
			}
		}
		node.Sh(t, "cpuset -g -j job"+job+"_0_all_q | head -n 1; echo .", "mask: 0\n")

		demo.Sh(t, "qdel "+job)
		node.Eventually(t, leftovers, "none")
		node.Fails(t, "pgrep -f '^sleep 777'")
	})

	t.Run("a job that takes too much memory", func(t *testing.T) {
		// The pause lets the kernel see the script and the shepherd first, so that only dd has grown.
		runJob(t, demo, onNode+" -l h_rss=50M", `dd if=/dev/zero of=/dev/null bs=20m count=1 && echo small fits
			sleep 4
			dd if=/dev/zero of=/dev/null bs=200m count=5000; echo large ends with $?`, "small fits", "large ends with 137")
	})

	t.Run("a job that takes too much memory as it starts", func(t *testing.T) {
		// dd never ends by itself. With the shepherd in the jail, about one in nine had no true status.
		job := demo.Sh(t, "qsub -terse -t 1-8 -b y -j y -o /dev/null -l h_rss=50M "+onNode+" dd if=/dev/zero of=/dev/null bs=200m | cut -d. -f1")
		t.Cleanup(func() { _, _ = demo.Try("qdel " + job) })
		l.Eventually(t, "qacct -j "+job+" | grep -c ^exit_status", "8")
		l.Is(t, "qacct -j "+job+` | awk '$1 == "exit_status" || ($1 == "failed" && $2 != 0 && $2 != 100) { print $1, $2 }' | sort -u`, "exit_status 137")
		node.Eventually(t, leftovers, "none")
		runJob(t, demo, onNode, "echo the node takes jobs", "the node takes jobs")
	})

	t.Run("the package's program beside the scripts for older images", func(t *testing.T) {
		if !l.ImageHas("usr/local/sge/utilbin/fbsd-amd64/job-jail") {
			t.Skip("the lab's image has a gridengine older than 8.1.9_4; run `make packages` first")
		}
		node.Sh(t, bothWays, "vmemoryuse:deny="+fmt.Sprint(2*(200+64)<<20), "memoryuse:sigkill="+fmt.Sprint(2*(50+16)<<20), "the jails are alike",
			"new joins old", "old joins new", "status 7 7: job-shepherd: cannot make jail job0_7_all_q: mount /tmp/0.7.missing: No such file")
		node.Eventually(t, leftovers, "none")
	})

	t.Run("parallel tasks", func(t *testing.T) {
		runJob(t, demo, "-pe mpi 4", `touch /tmp/master
			for host in $(cut -d " " -f 1 $PE_HOSTFILE); do
				qrsh -inherit -nostdin $host 'daemon -f sleep 7773; echo jailed $(sysctl -n security.jail.jailed) $(ls /tmp/master 2>/dev/null).'
			done`, "jailed 1 /tmp/master.\n", "jailed 1 .")
		for _, name := range l.Nodes {
			l.On(name).Eventually(t, leftovers, "none")
			l.On(name).Fails(t, "pgrep -f '^sleep 777'")
		}
	})
}
