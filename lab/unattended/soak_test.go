package unattended_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"muster/lab/labtest"
)

const soakSettings = `[auto]
keep_failed = "30m"
repair = true
repair_after = "5s"
repair_tries = 1
limit_percent = 50`

// stream keeps a few jobs waiting: arrays and single jobs that are rerunnable, jobs that are not, and a script that fails everywhere.
const stream = `submit() { kind=$1; shift; qsub -terse -cwd -o /dev/null -j y "$@" >>$kind; }
until [ -e stop ]; do
	if [ "$(qstat -s p -g d | grep -c ' qw ')" -lt 12 ]; then
		submit rerunnable -r y -t 1-12 work.sh 2
		submit rerunnable -r y -N single work.sh 3
		submit other -N once work.sh 2
		submit bad -t 1-2 -N bad -b y false
	fi
	sleep 1
done
: >stopped`

// fault befalls one node. Its story must then be in the node's history, and the node out with the reason, or in service if there is none.
type fault struct {
	name    string
	strike  func(t *testing.T, c cluster, node string)
	history []string
	reason  string
}

// underJobs cuts a node down in the middle of its jobs. One that had just ended, and was yet to be reported, would run again.
func underJobs(t *testing.T, c cluster, node, script string) {
	t.Helper()
	c.user(t, "rm -f stalled/*."+node+"; : >stall/"+node)
	c.demo.Eventually(t, fmt.Sprintf(`echo $(ls %s/stalled | grep -c '[.]%s$') $(qstat -s r -q '*@%[2]s' | grep -c ' R*r ')`, c.dir, node), "2 2")
	c.machine(t, node, script)
	c.user(t, "rm stall/"+node)
}

func awaitEvent(t *testing.T, c cluster, node, text string) {
	t.Helper()
	c.Eventually(t, "sleep 1; muster health history "+node, text)
}

var faults = []fault{
	{"hangs once", func(t *testing.T, c cluster, node string) { underJobs(t, c, node, "machine freeze $id") },
		[]string{"being power-cycled", "it restarted", "back in service"}, ""},
	{"keeps hanging", func(t *testing.T, c cluster, node string) {
		underJobs(t, c, node, "machine freeze $id")
		awaitEvent(t, c, node, "back in service")
		underJobs(t, c, node, "machine freeze $id")
	}, []string{"being power-cycled", "back in service", "not-repaired", "it was off"}, "it has had 1 power cycle this week"},
	{"loses power for a while", func(t *testing.T, c cluster, node string) {
		underJobs(t, c, node, "machine off $id")
		awaitEvent(t, c, node, "its power is off")
		c.machine(t, node, "machine on $id")
	}, []string{"it was off", "back in service"}, ""},
	{"loses power for good", func(t *testing.T, c cluster, node string) { underJobs(t, c, node, "machine off $id") },
		[]string{"it was off", "not-repaired"}, "its power is off, and muster did not switch it"},
	{"fills its disk", func(t *testing.T, c cluster, node string) {
		c.machine(t, node, "machine enter $id sh -c 'mount -o remount,size=4M /tmp; for try in 1 2 3; do cat /dev/zero >>/tmp/junk; sleep 2; done; :'")
	}, nil, "/tmp is "},
	{"becomes a black hole", func(t *testing.T, c cluster, node string) { c.machine(t, node, "machine enter $id rm /etc/licence") },
		[]string{"black-hole", "that it had failed"}, "black hole: "},
}

// TestSoak runs no command of an admin's between its start and its verdict: only the rounds, and what users type.
// The seed, $MUSTER_SOAK_SEED, chooses the node and the moment of each fault.
func TestSoak(t *testing.T) {
	t.Parallel()
	seed, _ := strconv.ParseUint(os.Getenv("MUSTER_SOAK_SEED"), 10, 64)
	random := rand.New(rand.NewPCG(seed, 15))
	c := wiredLab(t, len(faults)+2, soakSettings)
	nodes := slices.Clone(c.Nodes)
	random.Shuffle(len(nodes), func(i, j int) { nodes[i], nodes[j] = nodes[j], nodes[i] })
	c.Sh(t, "muster auto run; setsid muster auto run --every 3s </dev/null >$scratch/rounds 2>$scratch/errors & echo $! >$scratch/pid")
	t.Cleanup(func() { t.Log(c.Sh(t, "kill $(cat $scratch/pid); cat $scratch/rounds $scratch/errors")) })
	c.user(t, "("+stream+") </dev/null >/dev/null 2>&1 &")
	t.Cleanup(func() { c.user(t, ": >stop") })

	// The faults overlap, so each has a goroutine. t.Parallel would run no more at once than the machine has cores.
	done := make(chan bool)
	for i, f := range faults {
		delay := time.Duration(random.Int64N(int64(labtest.Count(20, 300)) * int64(time.Second)))
		go func() {
			defer func() { done <- true }()
			t.Run(nodes[i]+" "+f.name, func(t *testing.T) {
				time.Sleep(delay)
				f.strike(t, c, nodes[i])
				for _, event := range f.history {
					awaitEvent(t, c, nodes[i], event)
				}
				c.Eventually(t, "sleep 1; muster status --json "+nodes[i], f.reason)
			})
		}()
	}
	for range faults {
		<-done
	}
	if t.Failed() {
		return
	}
	c.demo.Eventually(t, "cd "+c.dir+"; : >stop; [ -e stopped ] && "+queueIsEmpty, "the queue is empty")

	sound := slices.Clone(nodes[len(faults):])
	for i, f := range faults {
		if c.Sh(t, "muster status --json "+nodes[i], f.reason); f.reason == "" {
			sound = append(sound, nodes[i])
		}
	}
	slices.Sort(sound)
	// The full disk needs no resume, even if its jobs failed before its sensor reported.
	c.Eventually(t, "echo $(muster nodes --state alarm | wc -l) in alarm", "1 in alarm")
	c.Is(t, "muster nodes --state idle; cat $scratch/errors", strings.Join(sound, "\n"))
	checkEachJobEndedOnce(t, c)
}

func checkEachJobEndedOnce(t *testing.T, c cluster) {
	count := func(script string) map[string]int {
		counts := map[string]int{}
		for _, number := range strings.Fields(c.user(t, script)) {
			counts[number]++
		}
		return counts
	}
	const numbers = ` | sed 's/[.]r01n.*//'`
	starts, ends := count("ls started"+numbers), count("ls ended"+numbers)
	recorded := count(`awk -F: '$12 == 0 && $13 == 0 { print $6 ($36 ? "." $36 : "") }' ` + c.HeadPlatform().SGECommon + "/accounting")
	rerunnable := count(`awk -F. '!$2 { print } $2 { for (task = 1; task <= 12; task++) print $1 "." task }' rerunnable`)
	reruns := 0
	for number := range rerunnable {
		if reruns += starts[number] - 1; ends[number] != 1 || recorded[number] != 1 {
			t.Errorf("job %s ended %d times, and has %d records of success:\n%s", number, ends[number], recorded[number], c.user(t, "muster job "+number))
		}
	}
	others := count("cat other")
	for number := range others {
		if starts[number] > 1 {
			t.Errorf("job %s is not rerunnable, and started %d times", number, starts[number])
		}
	}
	if t.Logf("%d rerunnable jobs with %d reruns, and %d others", len(rerunnable), reruns, len(others)); reruns == 0 {
		t.Error("no fault met a job")
	}
}
