package powersave_test

import (
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

func TestLongPowerSavingThroughFaults(t *testing.T) {
	labtest.Long(t)
	s := start(t, 3, quiet)
	if err := s.Wire(t.Context(), true, "r01n03"); err != nil {
		t.Fatal(err)
	}
	told := func(t *testing.T, text string) {
		t.Helper()
		s.until(t, "cat /var/mail/* | grep -v ^Subject | grep -c '"+text+"'", "1")
	}
	set := func(t *testing.T, name, value string) {
		t.Helper()
		s.Sh(t, "edit 's/^"+name+" = .*/"+name+" = "+value+"/' $site/cluster.toml")
	}
	s.AddSettings(t, "[power.saving]\nnodes = \"@all\"\nidle = \"2s\"\nspare = 0\nwake_timeout = \"5s\"")
	step := labtest.Steps(t)

	step("nothing goes off while qmaster or its BMC does not answer", func(t *testing.T) {
		s.Sh(t, "muster auto run; control stop gridengine-master; sleep 2; muster auto run")
		s.Is(t, "muster power status | grep -c ': on'; echo wrong | muster power password --no-apply r01n01 >/dev/null 2>&1", "3")
		s.Sh(t, "control start gridengine-master")
		s.untilAsleep(t, "r01n[02-03]")
		told(t, "r01n01: left on: no IPMI session")
		s.Sh(t, "muster power password --no-apply r01n01 </run/lab/bmc-password")
		s.untilAsleep(t, "r01n[01-03]")
		s.Is(t, "muster power status | grep -c ': off'", "3")
	})
	step("Nagios is quiet", func(t *testing.T) {
		s.AwaitNagios(t, "r01n02", "", "0 OK - off on purpose")
		s.Sh(t, "muster health survey; ! muster health history | grep ' down '")
	})
	step("an outage leaves them asleep", func(t *testing.T) {
		s.Sh(t, "muster outage start; muster auto run; muster outage end")
		s.untilAsleep(t, "r01n[01-03]")
	})
	step("a maintenance window keeps them off", func(t *testing.T) {
		s.Sh(t, "muster maintenance add --at now --for 1h r01n01; muster maintenance add --at +1h --for 1h r01n02")
		s.wouldWake(t, "sub -t 1-9 -l h_rt=2:00:00", "r01n03")
		s.wouldWake(t, "sub -t 1-9 -l h_rt=0:10:00", "r01n[02-03]")
		s.Sh(t, "muster maintenance remove 1; muster maintenance remove 2")
	})
	step("another node stands in for one that does not come up", func(t *testing.T) {
		if err := s.Hang(t.Context(), "r01n01", "dhcp"); err != nil {
			t.Fatal(err)
		}
		set(t, "idle", `"1h"`)
		set(t, "wake_timeout", `"20s"`)
		job := s.user.Sh(t, "qsub -terse -l h=r01n01 -o out -j y -b y hostname")
		s.until(t, "muster power status r01n01", "r01n01: on")
		s.user.Sh(t, "qsub -q '*@r01n01,*@r01n03' -o other -j y -b y hostname; qdel "+job)
		told(t, "r01n01 did not come up within 20 s")
		s.Sh(t, "muster status; muster health history r01n01", "did not come up within 20 s of being started: it reached", " down ")
		set(t, "wake_timeout", `"4m"`)
		s.until(t, "grep -c r01n0 ~demo/other; muster nodes --fold --state idle", "1\nr01n[01,03]")
		s.Sh(t, "muster health history r01n01", "power-cycled, since it had not come up", "it has come up after all")
		told(t, "r01n01 did not come up")
	})
	step("a spare stays on, and a lost record strands no node", func(t *testing.T) {
		set(t, "idle", `"2s"`)
		set(t, "spare", "1")
		s.until(t, "muster power status | grep -c ': off'", "2")
		s.Sh(t, "echo junk >$state/auto/power-saving.json")
		s.Fails(t, "muster auto run", "power-saving.json is damaged")
		set(t, "spare", "3")
		s.Sh(t, "rm $state/auto/power-saving.json")
		s.until(t, "muster nodes --fold --state idle", "r01n[01-03]")
	})
	step("a job asks for what a sleeping node's own sensor said", func(t *testing.T) {
		s.Sh(t, `{ qconf -sc; echo 'warp warp INT <= YES NO 0 0'; } >$scratch/complexes; qconf -Mc $scratch/complexes`)
		s.On("r01n02").Sh(t, `printf '%s\n' '#!/bin/sh' 'while read -r _; do printf "begin\n$(hostname):warp:7\nend\n"; done' >/etc/warp; chmod +x /etc/warp`)
		s.Sh(t, `echo "load_sensor $(qconf -sconf | awk '/^load_sensor/ { print $2 }'),/etc/warp" >$scratch/r01n02; qconf -Aconf $scratch/r01n02`)
		s.On("r01n02").Sh(t, "sh /etc/muster/execd restart")
		s.Eventually(t, "qhost -F warp", "hl:warp=7")
		set(t, "spare", "0")
		s.untilAsleep(t, "r01n[01-03]")
		s.wouldWake(t, "sub -l warp=5", "r01n02")
		s.wouldWake(t, "sub -l warp=8", "")
	})
}

func TestLongPowerSavingOnFreeBSD(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	s := site{l.EitherHead(t), l.As(lab.DemoUser)}
	l.KeepSite(t)
	demo, _ := l.JobDirectory(t, lab.DemoUser)
	s.AddSettings(t, "[power.saving]\nnodes = \"r01n01\"\nidle = \"1s\"\nspare = 0")
	t.Cleanup(func() { s.Sh(t, "muster power on --wait r01n01") })

	s.untilAsleep(t, "r01n01")
	s.Sh(t, "muster power status r01n01; muster console --log r01n01 | tail", "r01n01: off", "Syncing disks")
	s.Sh(t, "edit 's/^idle = .*/idle = \"1h\"/' $site/cluster.toml")
	job := demo.Sh(t, "qsub -terse -l h=r01n01,mem_free=200M -cwd -j y -o out -b y uname")
	demo.Sh(t, "muster why "+job, "are being started")
	s.Sh(t, "muster auto run; muster status", "being started for job "+job)
	s.until(t, "muster nodes --state off; muster nodes --state idle,busy r01n01", "r01n01")
	demo.Eventually(t, "cat out", "FreeBSD")
	s.Sh(t, "edit '/^nodes = \"r01n01\"/d' $site/cluster.toml; muster auto run; muster health history r01n01", "power-save", "started for job "+job)
}
