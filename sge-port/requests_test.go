package sge_test

import (
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

const runsAJob = "timeout 200 qsub -sync y -b y -j y -o /dev/null true"

// schedulerVerdict has Nagios check the scheduler, and prints its last result.
const schedulerVerdict = `echo "[0] SCHEDULE_FORCED_SVC_CHECK;head;scheduler;0" >/var/lib/nagios4/rw/nagios.cmd; sleep 2
awk '/service_description=/ { mine = /=scheduler$/ } mine && /\t(current_state|plugin_output)=/' /var/lib/nagios4/status.dat | xargs`

func TestNoRequestStopsTheScheduler(t *testing.T) {
	t.Parallel()
	l := labtest.New(t, 1)
	demo := l.As(lab.DemoUser)

	t.Run("open ranges wait or start", func(t *testing.T) {
		defer demo.Sh(t, "qdel -u demo")
		demo.Sh(t, `for range in 7- 7-4294967295 2147483647 5,7,9-; do
	qsub -b y -pe mpi $range true
	qsub -clear -b y -pe '*' $range true
done`)
		for range 3 { // the scheduler picks its way of searching from its earlier runs
			demo.Sh(t, runsAJob)
		}
		demo.Sh(t, `echo 'echo $NSLOTS' | timeout 200 qsub -sync y -pe mpi 1- -o width`)
		demo.Is(t, "cat width", "2")
	})

	t.Run("an array that qmaster cannot count through is refused", func(t *testing.T) {
		for _, options := range []string{"-t 4294967290-4294967295", "-clear -t 4294967295", "-t 5-10:4294967295"} {
			demo.Fails(t, "qsub "+options+" -b y true", "the last task plus the step must not pass 4294967295")
		}
		demo.Fails(t, "qsub -t 1-2147483647:1073741823 -b y true", "at most 100000000 apart")
		demo.Sh(t, "timeout 200 qsub -sync y -b y -j y -o /dev/null -t 4294967293-4294967294 true")
	})

	t.Run("qalter changes all but what the verifier has checked", func(t *testing.T) {
		job := demo.Sh(t, "qsub -terse -h -pe mpi 1 -b y true")
		demo.Sh(t, `qalter -a 203001010000 -ac a=b -A x -wd /tmp -e e -o o -i i -j y -js 1 -q all.q -m e -M demo -notify -N n \
-p -1 -R n -r y -S /bin/sh -v a=b -masterq all.q -hold_jid 1 -soft -l arch=x -q all.q `+job)
		for _, change := range []string{"-l long_slots=0", "-pe mpi 9-", "-P ''"} {
			demo.Fails(t, "qalter "+change+" "+job, "does not allow")
		}
		demo.Sh(t, "qdel "+job)
	})

	t.Run("a site that grows keeps what the admin tuned", func(t *testing.T) {
		l.Sh(t, "qconf -mattr pe slots 77 pvm; muster node add 02:00:00:00:00:09 --cores 1000")
		l.Is(t, "for pe in mpi pvm; do qconf -sp $pe | awk '$1 == \"slots\" { print $2 }'; done", "2048\n77")
		l.Sh(t, "muster node set r01n02 cores=1")
	})

	t.Run("a name that a user asked for too soon can be added", func(t *testing.T) {
		demo.Fails(t, "qsub -l h=later -b y true")
		l.Sh(t, "muster node add --name later 020000000055", "qmaster remembers that later did not resolve")
		l.Sh(t, "qconf -sel; muster node remove later", "later")
	})

	t.Run("Nagios starts a scheduler that a user stopped", func(t *testing.T) {
		const restarts = "grep -c 'ALERT: head;scheduler;.*has been started again' /var/log/nagios4/nagios.log"
		for _, stop := range []string{"-kt scheduler", "-ks", "-kec 1"} {
			l.Eventually(t, schedulerVerdict, "current_state=0")
			before := l.Sh(t, restarts+" || true")
			demo.Sh(t, "qconf "+stop+" || true")
			l.Eventually(t, schedulerVerdict+"; [ $("+restarts+") -gt "+before+" ] && echo logged", "logged")
			demo.Sh(t, runsAJob)
		}
	})

	t.Run("doctor and Nagios notice a stuck scheduler", func(t *testing.T) {
		l.Eventually(t, schedulerVerdict, "current_state=0 plugin_output=the scheduler is finishing its runs")
		l.Sh(t, `qconf -mattr pe slots 9999999 mpi
qconf -ssconf | sed 's/^params .*/params PE_RANGE_ALG=highest/' >/run/tuned; qconf -Msconf /run/tuned
renice -n 19 -p $(ls /proc/$(pgrep -ox sge_qmaster)/task)`)
		job := demo.Sh(t, "qsub -terse -b y -pe mpi 7- true")
		l.Eventually(t, schedulerVerdict, "current_state=2 plugin_output=muster: the scheduler is stuck")
		l.Fails(t, "muster doctor", "the scheduler is stuck, so no job starts", "`qhold` the newest jobs")
		l.Sh(t, "qhold "+job+"; "+labtest.Kill("sge_qmaster")+"; muster apply")
		demo.Sh(t, "rm -f again; qsub -b y -j y -o /dev/null touch again")
		demo.Eventually(t, "ls", "again")
	})
}
