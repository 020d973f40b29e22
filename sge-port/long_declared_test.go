package sge_test

import (
	"testing"

	"muster/lab/labtest"
)

// TestLongDeclaredPolicy has our build of qmaster, with FreeBSD's sh and awk under its verifier, and jobs in jails.
func TestLongDeclaredPolicy(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	l.KeepSite(t)
	demo, _ := l.JobDirectory(t, "demo")
	l.AddSettings(t, `[groups.gpu]
resources = { gpu = 1 }
[queues.big]
nodes = "@gpu"
max_time = "1h"
projects = ["astro"]
[projects.astro]
members = ["demo"]
max_slots = 3`)
	l.Sh(t, "muster node set r01n01 groups=gpu")
	l.Is(t, "muster apply", "nothing to change")

	held := submitCleared(t, demo, "-h -l mem_free=300M,h_vmem=0.2G true")
	demo.Sh(t, "qstat -j "+held+" | xargs", "booked_memory=300M", "hard_queue_list: !(big.q)", "project: astro")
	demo.Fails(t, "qalter -l h_vmem=1G "+held, "does not allow")

	job := submit(t, demo, "-N jailed -cwd -o jailed -q big.q -pe smp 2 -l gpu=1 'sysctl -n security.jail.jailed; sleep 600'")
	demo.Eventually(t, "cat jailed", "1")
	awaitWhy(t, demo, submit(t, demo, "-q all.q@r01n01 true"), "The nodes are busy")
	awaitWhy(t, demo, submit(t, demo, "-pe smp 2 true"), "the project astro may hold 3 at once")
	// It has used next to no CPU time.
	l.Eventually(t, "qstat -j "+job+` | awk -F '[=:,]' '/^usage/ && $4 * 60 + $5 >= 20 { print "charged" }'`, "charged")

	l.Sh(t, "muster user lock demo")
	l.Fails(t, "chroot -u demo -g demo / qsub -b y true", "the account demo is locked")
	l.Sh(t, "muster why "+held+"; muster user unlock demo", "The account demo is locked")
}
