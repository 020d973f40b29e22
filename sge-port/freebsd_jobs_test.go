package sge_test

import (
	"fmt"
	"strings"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

// TestFreeBSDPortJobs runs without job jails, which would kill and limit a job on Grid Engine's behalf.
func TestFreeBSDPortJobs(t *testing.T) {
	l := labtest.FreeBSD(t)
	switchJailsOff(t, l)
	for name, test := range map[string]func(*testing.T, *labtest.Lab){
		"many groups": manyGroupsAreTrackedAndKilled,
		"usage":       usageReachesQacct,
		"tick rate":   newTickRateChargesNothingTwice,
		"h_rt":        runTimeIsLimited,
		"h_vmem":      memoryIsLimited,
		"interactive": interactiveSessionsWork,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, l)
		})
	}
}

func switchJailsOff(t *testing.T, l *labtest.Lab) {
	t.Helper()
	await := func(jailed string) {
		for _, node := range l.Nodes {
			// execd notices a change to its host's settings, but not that they have come or gone.
			l.On(node).Sh(t, "service sge_execd restart")
			l.As(lab.DemoUser).Eventually(t, "qrsh -now no -l h="+node+" sysctl security.jail.jailed", "jailed: "+jailed)
		}
	}
	t.Cleanup(func() {
		l.Sh(t, "qconf -dconf "+strings.Join(l.Nodes, ","))
		await("1")
	})
	for _, node := range l.Nodes {
		l.Sh(t, fmt.Sprintf(`cd "$(mktemp -d)"; echo 'shepherd_cmd none' >%s; qconf -Aconf %[1]s; rm -r "$PWD"`, node))
	}
	await("0")
}

func manyGroupsAreTrackedAndKilled(t *testing.T, l *labtest.Lab) {
	node := l.On(l.Nodes[0])
	// The kernel sorts groups, so these push the tracking group out of the first 16.
	node.Sh(t, `for gid in $(seq 7001 7040); do echo "port$gid:*:$gid:demo"; done >>/etc/group`)
	t.Cleanup(func() { node.Sh(t, `sed -i '' '/^port70[0-9][0-9]:/d' /etc/group`) })

	// The tracking group is all that ties a daemon to its job.
	job := submitScript(t, l, "-l h="+l.Nodes[0], `
		daemon -f -p "$TMPDIR/pid" dd if=/dev/zero of=/dev/null bs=100m
		until [ -s "$TMPDIR/pid" ]; do sleep 1; done
		echo "$(id -G | wc -w) $(cat "$TMPDIR/pid") started"
		sleep 600`)
	words := strings.Fields(job.awaitOutput(t, "started"))
	if groups := quantity(t, words[0]); groups < 42 {
		t.Fatalf("the job has only %v groups", groups)
	}
	node.Eventually(t, "ps -o time= -p "+words[1]+` | awk -F: '$1 * 60 + $2 >= 4 { print "busy" }'`, "busy")

	l.As(lab.DemoUser).Sh(t, "qdel "+job.id)
	usage := job.accounting(t)
	if quantity(t, usage["cpu"]) < 1 || quantity(t, usage["maxvmem"]) < 100*mebibyte {
		t.Errorf("the daemon was not accounted: cpu %s, maxvmem %s", usage["cpu"], usage["maxvmem"])
	}
	node.Eventually(t, "kill -0 "+words[1]+" 2>&1 || true", "No such process")
}

func usageReachesQacct(t *testing.T, l *labtest.Lab) {
	// The kernel ends xz after 6 s of CPU in its threads. The shepherd cannot wait for a daemon,
	// so only execd's sampling can account for it.
	job := submitScript(t, l, "-l h="+l.Nodes[len(l.Nodes)-1], `
		daemon -f -p "$TMPDIR/pid" time -p -o "$TMPDIR/time" limits -t 6 xz -0 -T3 -c -f /dev/zero
		until [ -s "$TMPDIR/pid" ]; do sleep 1; done
		pwait "$(cat "$TMPDIR/pid")"
		awk '/^(user|sys)/ { sum += $2 } END { print sum, "used" }' "$TMPDIR/time"
		exit 3`)
	usage := job.accounting(t)
	if usage["exit_status"] != "3" || usage["failed"] != "0" || usage["owner"] != lab.DemoUser {
		t.Errorf("the job's record is %v", usage)
	}
	// Sampling misses the daemon's last moments. One of its three threads would have 2 s.
	waitedFor := quantity(t, usage["ru_utime"]) + quantity(t, usage["ru_stime"])
	used := quantity(t, strings.Fields(job.awaitOutput(t, "used"))[0])
	if cpu := quantity(t, usage["cpu"]); cpu < 4 || cpu > used+waitedFor+1 {
		t.Errorf("cpu is %.1f s, want the daemon's %.1f s and at most %.1f s of other commands", cpu, used, waitedFor)
	}
	if quantity(t, usage["mem"]) <= 0 {
		t.Errorf("mem is %s, want the product of CPU time and size", usage["mem"])
	}
}

// The kernel lowers every process's CPU time when it finds that its ticks come faster than it thought.
func newTickRateChargesNothingTwice(t *testing.T, l *labtest.Lab) {
	node := l.On(l.Nodes[0])
	if node.Sh(t, "sysctl -n kern.timecounter.invariant_tsc") != "0" {
		t.Skip("the kernel never recalibrates an invariant TSC")
	}
	job := submitScript(t, l, "-l h="+l.Nodes[0], `
		trap 'busy=false' XCPU
		ulimit -S -t 4
		busy=true
		while $busy; do :; done
		echo "$$ resting"
		kill -STOP $$`)
	pid := strings.Fields(job.awaitOutput(t, "resting"))[0]
	node.Eventually(t, "ps -o state= -p "+pid, "T")
	userTime := "ps -o usertime= -p " + pid + ` | awk -F: '{ print $1 * 60 + $2 }'`
	before := node.Sh(t, userTime)

	// A clock that runs 3% slow makes the ticks look fast, at a calibration that comes every 16 s.
	restore := node.Sh(t, "sysctl -e kern.timecounter.hardware machdep.tsc_freq | xargs")
	t.Cleanup(func() { node.Sh(t, "sysctl "+restore) })
	node.Sh(t, `sysctl kern.timecounter.hardware="$(sysctl -n kern.timecounter.choice | grep -o 'TSC[-a-z]*')" \
		machdep.tsc_freq=$(($(sysctl -n machdep.tsc_freq) * 103 / 100))`)
	node.Eventually(t, userTime+" | awk '$1 < "+before+` { print "lowered" }'`, "lowered")
	node.Sh(t, "sleep 3; kill -CONT "+pid)

	usage := job.accounting(t)
	wantNear(t, "cpu", quantity(t, usage["cpu"]), quantity(t, usage["ru_utime"])+quantity(t, usage["ru_stime"]), 1)
}

func runTimeIsLimited(t *testing.T, l *labtest.Lab) {
	usage := submitScript(t, l, "-l h_rt=5", "sleep 600").accounting(t)
	if elapsed := quantity(t, usage["ru_wallclock"]); usage["exit_status"] != "137" || elapsed >= 600 {
		t.Errorf("want the job killed before its end; its record is %v", usage)
	}
}

func memoryIsLimited(t *testing.T, l *labtest.Lab) {
	job := submitScript(t, l, "-l h_vmem=256M", `
		dd if=/dev/null bs=100m 2>/dev/null && echo "100 MB granted"
		dd if=/dev/null bs=300m 2>/dev/null || echo "300 MB refused"
		for each in 1 2 3; do sleep 600 | dd of=/dev/null bs=100m & done
		wait`)
	// Each of the three is within its process's limit, so it takes execd to add them up.
	if usage := job.accounting(t); usage["exit_status"] != "137" || quantity(t, usage["maxvmem"]) <= 256*mebibyte {
		t.Errorf("want the job killed over 256 MB; its record is %v", usage)
	}
	job.awaitOutput(t, "100 MB granted\n300 MB refused")
}

func interactiveSessionsWork(t *testing.T, l *labtest.Lab) {
	for _, client := range []string{"qrsh", "qlogin"} {
		// script gives the client a terminal, and the pipe stays open as a keyboard does.
		session := fmt.Sprintf(`keys=$(mktemp -u); mkfifo "$keys"; exec 3<>"$keys"; rm "$keys"
			echo 'echo "$(uname) on $(tty) with $(command -v qstat)"; exit 7' >&3
			timeout 600 script -qec '%s -now no' /dev/null <&3 || echo "status $?"`, client)
		out := l.As(lab.DemoUser).Sh(t, session, "FreeBSD on /dev/pts/", "with /usr/local/bin/qstat", "status 7")
		if strings.Contains(out, "could not be scheduled") {
			t.Errorf("%s said:\n%s", client, out)
		}
	}
	l.Is(t, "qstat -f -qs E", "")
}
