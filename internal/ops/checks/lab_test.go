package checks_test

import (
	"testing"

	"muster/lab/labtest"
)

func TestChecksInTheLab(t *testing.T) {
	l := labtest.New(t, 2)
	// This spares the test execd's 15 seconds between reports.
	l.Sh(t, `cd "$(mktemp -d)"; qconf -sconf | sed '1d; s/^load_report_time.*/load_report_time 00:00:01/' >global; qconf -Mconf global
muster run -c 'sh /etc/muster/execd restart' @all`)
	checkSiteChecks(t, l)
}

func TestLongChecksOnFreeBSD(t *testing.T) { checkSiteChecks(t, labtest.FreeBSDHead(t)) }

// checkSiteChecks needs two nodes.
func checkSiteChecks(t *testing.T, l *labtest.Lab) {
	l = l.EitherHead(t)
	first, step := l.On("r01n01"), labtest.Steps(t)
	t.Cleanup(func() {
		l.Sh(t, "muster push @all; muster run -c 'rm -f /tmp/hot; test ! -e /etc/muster/health/checks' @all")
		l.Eventually(t, "sleep 1; muster auto run; echo $(muster health checks --json; muster health survey)", "[] 2 of 2")
	})
	l.KeepSite(t)
	t.Cleanup(func() { l.Sh(t, "rm -rf $site/checks") })
	stands := func(t *testing.T, row string) {
		t.Helper()
		l.Eventually(t, "sleep 0.5; muster health checks 2>&1 | tr -s ' '", row)
	}
	alarms := func(t *testing.T, nodes string) {
		t.Helper()
		l.Eventually(t, `sleep 0.5; echo "alarm: $(muster nodes --state alarm | xargs)."`, "alarm: "+nodes+".")
	}
	const message = `is (97) > 90 & "rising" <fast> 100% ? $(id)`

	step("a script as people save it reaches the nodes by a push", func(t *testing.T) {
		l.AddSettings(t, "[health.checks.heat]\nevery = \"1s\"")
		l.Sh(t, `mkdir -p $site/checks/all $site/checks/gpus; cd $site/checks
printf '#!/bin/sh\r\n[ -e /tmp/hot ] || exit 0\r\necho chatter\r\ncat /tmp/hot\r\nexit 1\r\n' >all/Heat.sh
echo false | tee all/Heat.sh~ all/Heat.sh.orig gpus/card >/dev/null
muster apply; muster push @all; muster history | tail -n 2`, `checks/gpus" reaches no node`, "/etc/muster/health/checks/heat", "added checks/all/Heat.sh")
		first.Is(t, "ls /etc/muster/health/checks", "heat")
		stands(t, "heat on trial 2 - - -")
		l.Sh(t, "muster auto run 2>&1", "the check heat is in force")
	})

	const heat = `printf '\033[31mis [97] > 90 & "rising" <fast>\t100%% \303\251 $(id)\033[0m\n' >/tmp/hot`
	step("its failure is an alarm with its name and message", func(t *testing.T) {
		first.Sh(t, heat)
		alarms(t, "r01n01")
		l.Sh(t, "muster auto run; muster status", "[check:heat] "+message)
		l.Sh(t, "muster health survey; muster health history r01n01 | tr -s ' '", "check:heat "+message)
		l.AwaitNagios(t, "r01n01", "health", "takes no new jobs: [check:heat] is (97)")
	})

	step("the head's ruling stands in for what a boot forgets", func(t *testing.T) {
		first.Sh(t, "cd /etc/muster/health; rm -rf rulings results")
		stands(t, "heat in force 1 - r01n01")
		first.Sh(t, "/usr/libexec/muster/fetch-settings")
		alarms(t, "r01n01")
	})

	step("a check that fails on too many nodes only warns, and the admin is told", func(t *testing.T) {
		l.On("r01n02").Sh(t, heat)
		alarms(t, "r01n01 r01n02")
		l.Sh(t, "muster auto run 2>&1; muster health history r01n02", "overruled", "the check heat fails on 2 of 2 nodes, so it only warns")
		alarms(t, "")
		l.Fails(t, "muster health checks | tr -s ' '; muster health checks --summary", "heat warns only 0 - r01n[01-02] "+message)
		l.AwaitNagios(t, "head", "checks", "1 0 of 2 results are passes. Failing, but only as a warning: heat on r01n[01-02]")
	})

	step("it comes back into force, and clears by itself", func(t *testing.T) {
		l.On("r01n02").Sh(t, "rm /tmp/hot")
		stands(t, "heat warns only 1 - r01n01")
		l.Sh(t, "muster auto run")
		alarms(t, "r01n01")
		first.Sh(t, "rm /tmp/hot")
		alarms(t, "")
		l.Sh(t, "muster health survey; muster health history r01n01 | tr -s ' '", "mended check:heat")
	})

	step("a broken script stops no node, with no help from the head", func(t *testing.T) {
		l.Sh(t, "echo 'nvidia-smi-typo' >$site/checks/all/Heat.sh; muster apply; muster push @all")
		stands(t, "heat on trial 0 - r01n[01-02]")
		l.Is(t, "muster nodes --state alarm", "")
	})

	step("after a fault among the checks, nodes keep theirs", func(t *testing.T) {
		l.Fails(t, "echo true >$site/checks/all/heat; muster apply", "are both the check heat")
		l.Fails(t, "muster push @all", "are both the check heat")
		first.Is(t, "cat /etc/muster/health/checks/heat", "nvidia-smi-typo")
	})
}
