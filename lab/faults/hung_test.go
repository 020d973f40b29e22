package faults

import (
	"strings"
	"sync"
	"testing"
	"time"

	trial "muster/lab"
	"muster/lab/labtest"
)

// giveUpWithin is thrice the promised 15 seconds, since the commands run at once on a machine that may be busy.
const giveUpWithin = 45 * time.Second

// giveUpWithinEmulated is for a head with one emulated CPU. It is still less than the limit on any program that muster runs.
const giveUpWithinEmulated = 170 * time.Second

// webPage prints the first page that `muster web` serves, by the command $get.
const webPage = `muster web --listen 127.0.0.1:8099 >/dev/null 2>&1 & trap "kill $!" EXIT
for try in $(seq 60); do $get http://127.0.0.1:8099/ && break; sleep 1; done`

// allGiveUp runs the scripts at once. Each must fail in time, and print its wants.
func allGiveUp(t *testing.T, lab *labtest.Lab, scripts map[string][]string) {
	t.Helper()
	limit := giveUpWithin
	if lab.IsFreeBSD() {
		limit = giveUpWithinEmulated
	}
	var all sync.WaitGroup
	for script, wants := range scripts {
		all.Go(func() {
			start := time.Now()
			out, err := lab.Try(script)
			took := time.Since(start).Round(time.Second)
			t.Logf("%s: %s", took, script)
			if err == nil || took > limit {
				t.Errorf("$ %s\n%s\nended with %v after %s", script, out, err, took)
			}
			for _, want := range wants {
				if !strings.Contains(out, want) {
					t.Errorf("$ %s\n%s\ndid not print %q", script, out, want)
				}
			}
		})
	}
	all.Wait()
}

const hung = " does not answer: it is running, but stopped or hung"

// pause stops processes of the lab's head until the test ends.
func pause(t *testing.T, lab *labtest.Lab, processes string) {
	lab.Sh(t, "pkill -STOP -x '"+processes+"'")
	t.Cleanup(func() { lab.Sh(t, "pkill -CONT -x '"+processes+"'") })
}

// checkHungDaemons runs on either head, with two nodes that have BMCs. It adds two more nodes.
func checkHungDaemons(t *testing.T, lab *labtest.Lab) {
	page, nfs, console := "get='busybox wget -qO-'; "+webPage, "ganesha.nfsd", "script -qec 'muster console r01n01' /dev/null"
	if lab.IsFreeBSD() {
		page, nfs, console = "get='fetch -qo -'; "+webPage, "mountd", "script -qe /dev/null muster console r01n01"
	}

	t.Run("each command gives up on a stopped qmaster, and apply does the rest", func(t *testing.T) {
		const named = "qmaster" + hung
		pid := lab.Sh(t, "pgrep -x sge_qmaster")
		lab.Sh(t, "mkdir -p $state/images/next/root")
		t.Cleanup(func() { lab.Sh(t, "rm -r $state/images/next") })
		pause(t, lab, "sge_qmaster")
		allGiveUp(t, lab, map[string][]string{
			"muster status":             {named, "r01n[01-02]", "unknown"},
			"muster nodes --state idle": {named},
			"muster drain r01n01":       {named},
			"muster resume r01n02":      {named},
			"muster rack show; false":   {named, "r01n01"},
			page + "; false":            {"qmaster does not answer", "r01n01"},
			"muster why":                {named},
			"muster health survey":      {named},
			"kickexecds":                {named},
			"muster power cycle r01n01": {named, "nothing was switched"},
			"muster outage start":       {named, "nothing was shut down"},
			"muster upgrade next @all":  {named},
		})
		allGiveUp(t, lab, map[string][]string{
			"muster doctor":                     {named},
			"muster user remove demo":           {named, "nothing was changed"},
			"muster apply":                      {named, "kill -CONT"},
			"muster node add 02:00:00:00:00:2a": {named, "the site is saved"},
		})
		lab.Sh(t, "grep r01n03 $state/dnsmasq/hosts; pkill -CONT -x sge_qmaster")
		lab.Sh(t, "muster apply", "add r01n03")
		lab.Is(t, "pgrep -x sge_qmaster; muster nodes --state drained", pid)
	})

	t.Run("apply names every other stopped daemon, and keeps its reload for later", func(t *testing.T) {
		processes := "gmond|gmetad|dnsmasq|conserver|" + nfs
		pause(t, lab, processes)
		if lab.IsFreeBSD() { // which resets connections once a daemon's queue is full
			lab.Sh(t, "for port in 8649 8651; do while nc -z 127.0.0.1 $port; do :; done; done")
		}
		all := []string{"gmond" + hung, "gmetad" + hung, "dnsmasq" + hung, lab.HeadPlatform().NFS.Name + " (or rpcbind)" + hung, "conserver" + hung}
		allGiveUp(t, lab, map[string][]string{
			"muster status":                     {"gmond" + hung, "r01n[01-02]"},
			"muster doctor":                     all,
			"muster node add 02:00:00:00:00:2b": append([]string{"scheduler: add r01n04"}, all...),
			console:                             {"conserver" + hung},
		})
		lab.Sh(t, "pkill -CONT -x '"+processes+"'; muster apply", "reload dnsmasq")
	})
}

func TestHungDaemons(t *testing.T) {
	if err := trial.CanWire(); err != nil {
		t.Skip(err)
	}
	lab := labtest.Start(t, trial.Options{Nodes: 2, Wired: true}).EitherHead(t)
	checkHungDaemons(t, lab)

	t.Run("a lost datagram is no hang", func(t *testing.T) {
		lab.Sh(t, `nft 'add table ip loss; add chain ip loss in { type filter hook input priority 0; }; add rule ip loss in iif lo udp dport { 53, 111 } numgen inc mod 3 < 2 drop'`)
		defer lab.Sh(t, "nft delete table ip loss")
		lab.Is(t, "muster apply", "nothing to change")
	})

	t.Run("a qmaster that is slow to read its spool is waited for", func(t *testing.T) {
		// A named pipe in the spool holds qmaster's start for twice the limit on silence.
		lab.Sh(t, `systemctl stop gridengine-master; cd /var/spool/gridengine/qmaster
mv managers /var/managers; mkfifo -m 644 managers
(sleep 20; exec 3>managers; cp -p /var/managers new; mv new managers; cat managers >&3; rm /var/managers) >/dev/null 2>&1 &
systemctl start gridengine-master >/dev/null 2>&1 &`)
		lab.Eventually(t, "qping -info head 6444 qmaster 1", "start time")
		lab.Is(t, "muster apply", "nothing to change")
	})
}
