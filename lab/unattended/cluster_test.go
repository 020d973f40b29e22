// Package unattended_test has nodes fail under running jobs, and sees the automatic steps deal with it.
package unattended_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"muster/lab"
	"muster/lab/labtest"
)

// cluster is a lab with a user, whose scripts start in a directory of their own.
type cluster struct {
	*labtest.Lab
	demo labtest.Shell
	dir  string
}

// work leaves a file for each start and each end. It fails at once on a node without /etc/licence,
// and does not end while there is a file stall/NODE. A file for each, since appends from two NFS clients can overwrite each other.
const work = `node=$(hostname -s) number=$JOB_ID.${SGE_TASK_ID#undefined}
number=${number%.}
: >started/$number.$node.$$
[ -e /etc/licence ] && head -c 100000 /dev/zero >$TMPDIR/data || exit 3
sleep ${1:-0}
while ls stall | grep -qx $node; do : >stalled/$number.$node; sleep 1; done
: >ended/$number.$node.$$`

// newCluster has qmaster miss a node sooner, and pauses a real cron, so that the test makes the rounds.
func newCluster(t *testing.T, l *labtest.Lab, settings string) cluster {
	t.Helper()
	c := cluster{Lab: l.EitherHead(t), demo: l.As(lab.DemoUser)}
	c.dir = c.demo.Sh(t, "mktemp -d $HOME/unattended.XXXXXX")
	c.user(t, "mkdir started ended stall stalled; cat >work.sh <<'END'\n"+work+"\nEND")
	const configure = `qconf -sconf >$scratch/global; edit 's/^load_report_time.*/load_report_time %d/; s/^max_unheard.*/max_unheard %d/' $scratch/global; qconf -Mconf $scratch/global`
	t.Cleanup(func() {
		c.Sh(t, fmt.Sprintf(configure, 15, 60)+"; qdel -f -u demo || :; muster resume @all; rm -rf $site/overlays/all/etc/licence "+c.dir+"; muster apply")
		if c.IsFreeBSD() {
			c.Sh(t, "muster auto resume; muster push @all")
		}
	})
	c.Sh(t, "find /var/mail/ -type f -exec truncate -s 0 {} +") // the tests count mails
	c.KeepSite(t)
	c.AddSettings(t, settings)
	c.Sh(t, fmt.Sprintf(configure, 5, 20)+"; mkdir -p $site/overlays/all/etc; : >$site/overlays/all/etc/licence; muster auto pause; muster apply; muster push @all")
	return c
}

func (c cluster) user(t *testing.T, script string, wants ...string) string {
	t.Helper()
	return c.demo.Sh(t, "cd "+c.dir+"; "+script, wants...)
}

// submit gives the job's number.
func (c cluster) submit(t *testing.T, arguments string) string {
	t.Helper()
	number, _, _ := strings.Cut(c.user(t, "qsub -terse -cwd -o /dev/null -j y "+arguments), ".")
	return number
}

// machine runs a script of the outer namespace, with the node's machine in $id.
func (c cluster) machine(t *testing.T, node, script string) {
	t.Helper()
	c.Outer().Sh(t, "id="+lab.MachineID(lab.NodeMAC(slices.Index(c.Nodes, node)+1))+"; "+script)
}

// roundsUntil makes rounds until the script prints that. A round that fails never lets it.
func (c cluster) roundsUntil(t *testing.T, script, want string) {
	t.Helper()
	c.Eventually(t, "sleep 1; { muster auto run || : >$scratch/failed; } >>$scratch/rounds 2>&1; [ ! -e $scratch/failed ] || echo "+shellescape.Quote(want)+"; cd "+c.dir+"; "+script+" || [ -e $scratch/failed ]", want)
	c.Sh(t, "[ ! -e $scratch/failed ] || { cat $scratch/rounds; false; }")
}

const queueIsEmpty = `{ qstat -u '*' | grep . || echo the queue is empty; }`

// nodesOf lists the node of each start, or each end, of the job.
func (c cluster) nodesOf(t *testing.T, dir, job string) string {
	t.Helper()
	return c.user(t, fmt.Sprintf(`ls -tr %s | awk -F. '$1 == %s { printf "%%s ", $(NF - 1) }'`, dir, job))
}

func (c cluster) mustHaveRun(t *testing.T, job, started, ended string) {
	t.Helper()
	if starts, ends := c.nodesOf(t, "started", job), c.nodesOf(t, "ended", job); starts != started || ends != ended {
		t.Fatalf("job %s started on %q and ended on %q, want %q and %q", job, starts, ends, started, ended)
	}
}
