package powersave_test

import (
	"strings"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

// site is a lab whose nodes have BMCs. The test runs the rounds, and their log is in $scratch/log.
type site struct {
	*labtest.Lab
	user labtest.Shell
}

func start(t *testing.T, nodes int, settings string) site {
	t.Helper()
	labtest.Require(t)
	if err := lab.CanWire(); err != nil {
		t.Skip(err)
	}
	l := labtest.Start(t, lab.Options{Nodes: nodes, Wired: true, Settings: settings})
	return site{l.EitherHead(t), l.As(lab.DemoUser)}
}

// until runs rounds until the script prints just want.
func (s site) until(t *testing.T, script, want string) {
	t.Helper()
	s.Eventually(t, "muster auto run >>$scratch/log 2>&1 || cat $scratch/log; echo \"<$("+script+")>\"", "<"+want+">")
}

// untilAsleep waits until just these nodes are off and can be woken.
func (s site) untilAsleep(t *testing.T, set string) {
	t.Helper()
	s.until(t, `muster status >$scratch/status; ! grep -q 'shutting down\|being started' $scratch/status && muster nodes --fold --state off`, set)
}

// wouldWake submits jobs, checks which nodes a round would start for them, and deletes the jobs.
func (s site) wouldWake(t *testing.T, jobs, want string) {
	t.Helper()
	s.user.Sh(t, `sub() { qsub -terse -o /dev/null -j y -b y "$@" sleep 3600; }; `+jobs)
	got := s.Sh(t, `muster auto run --dry-run 2>&1 | sed -n 's/^\(.* \)\{0,1\}\([^ ]*\): power-wake: .*/\2/p' >$scratch/woken
		qdel -u demo >/dev/null; [ ! -s $scratch/woken ] || muster nodes --fold $(cat $scratch/woken)`)
	if got != want {
		t.Errorf("%s: would wake %q, want %q", jobs, got, want)
	}
}

const quiet = "[services]\nnfs = false\ngmetad = false\n"

func TestPowerSavingInTheLab(t *testing.T) {
	s := start(t, 4, quiet+"nagios = false\n")
	s.Sh(t, "muster node set --no-apply @all cores=2; muster node set --no-apply r01n03 groups=gpu; muster node set --no-apply r01n04 groups=big")
	s.AddSettings(t, `[groups.gpu]
resources = { gpu = 1 }
[queues.big]
nodes = "@big"`)
	s.Sh(t, "muster apply; muster auto run; [ ! -e $state/auto/power-saving.json ]")
	step := labtest.Steps(t)

	step("idle nodes go off, and a busy one stays on", func(t *testing.T) {
		s.user.Sh(t, "qsub -N keeper -l h=r01n01 -o /dev/null -j y -b y sleep 3600")
		s.Eventually(t, "qstat -u '*' -s r | grep ' r '", "keeper")
		s.AddSettings(t, "[power.saving]\nnodes = \"@all\"\nidle = \"1s\"\nspare = 0")
		s.until(t, "muster power status | grep -c off", "3")
		s.Sh(t, "qstat -u '*' -s r | grep keeper; qdel -u demo; qconf -ssconf | grep load_formula", "-np_load_avg")
		s.untilAsleep(t, "r01n[01-04]")
		s.Sh(t, "muster console --log r01n02", "r01n02 is shutting down")
		s.Sh(t, "muster status; muster health history r01n02; muster push @all", "switched off by power saving: idle for 1 s", "power-save", "it takes its settings when it boots")
	})
	t.Run("only a real need wakes nodes", func(t *testing.T) {
		s.wouldWake(t, `held=$(sub -h); sub -hold_jid $held; sub -a 203701010000; sub -pe mpi 9; sub -pe smp 3; sub -l gpu=2
			sub -l mem_free=9000G; sub -l num_proc=999`, "")
		for jobs, want := range map[string]string{
			"sub -l gpu=1; sub -l gpu=1":    "r01n03",
			"sub -q big.q":                  "r01n04",
			"sub -q '*@@gpu'":               "r01n03",
			"sub -l h=r01n02,mem_free=100M": "r01n02",
			"sub -t 1-1000":                 "r01n[01-04]",
			"sub -pe mpi 7":                 "r01n[01-04]",
			"sub -t 1-1000 -tc 4":           "r01n[01-02]",
		} {
			s.wouldWake(t, jobs, want)
		}
	})
	step("the admin's nodes stay off", func(t *testing.T) {
		s.Sh(t, "muster drain r01n01 --reason fans; muster power off r01n02")
		s.wouldWake(t, "sub -t 1-1000", "r01n[03-04]")
	})
	t.Run("a cap bounds the need", func(t *testing.T) {
		s.AddSettings(t, "[projects.small]\nmembers = [\"demo\"]\nmax_slots = 2")
		s.Sh(t, "muster apply")
		s.wouldWake(t, "sub -pe mpi 3; sub -q '*@@gpu' -t 1-9; sub -q big.q", "r01n03")
	})
	step("a job wakes its node", func(t *testing.T) {
		job := s.user.Sh(t, "qsub -terse -l gpu=1 -o gpu.out -j y -b y hostname")
		s.user.Sh(t, "muster why --json", `"cause": "nodes-starting"`)
		s.Sh(t, "edit 's/^idle = .*/idle = \"1h\"/' $site/cluster.toml")
		s.until(t, "cat ~demo/gpu.out", "r01n03")
		s.Is(t, "muster health history r01n03 | grep -c 'power-wake.*started for job "+job+"$'; muster nodes --fold --state off", "1\nr01n[01-02,04]")
	})
	step("without the setting the nodes come back", func(t *testing.T) {
		s.Sh(t, "edit '/^nodes = \"@all\"/d' $site/cluster.toml")
		s.until(t, "muster nodes --fold --state idle", "r01n[03-04]")
		s.Sh(t, "muster resume r01n01")
		s.until(t, "muster nodes --fold --state idle", "r01n[01,03-04]")
		s.until(t, "qconf -shgrpl | grep asleep || :; qconf -ssconf | awk '/^load_formula/ { print $2 }'; muster nodes --state off", "np_load_avg\nr01n02")
		if out := s.user.Sh(t, "muster power saved --json", `"switched_off": 4`, `"switched_on": 3`); strings.Contains(out, `"node_hours": 0,`) {
			t.Errorf("no time was counted:\n%s", out)
		}
	})
}
