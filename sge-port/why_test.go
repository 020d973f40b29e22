package sge_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"muster/lab/labtest"
	sge "muster/sge-port"
)

// checkEstimates compares why's estimates with the reservations that the scheduler logs. It needs two idle nodes of two slots.
func checkEstimates(t *testing.T, l *labtest.Lab, demo labtest.Shell) {
	l.Sh(t, `cd /run; qconf -ssconf >quiet; sed '/^params/ s/$/,MONITOR=1/' quiet >logging; qconf -Msconf logging`)
	defer l.Sh(t, "qconf -Msconf /run/quiet")
	most := demo.Sh(t, `awk '/MemTotal/ { printf "h_vmem=%dK", $2 * 0.6 }' /proc/meminfo`)
	// One slot stays free, since on a full cluster the scheduler stops after its first reservation.
	for _, request := range []string{"-q all.q@r01n01 -l h_rt=1:0:0", "-q all.q@r01n01 -l h_rt=3:0:0", "-q all.q@r01n02 -l h_rt=2:0:0," + most} {
		awaitWhy(t, demo, submit(t, demo, request+" sleep 600"), started)
	}
	var waiting []string
	for i, request := range []string{
		"-pe smp 2 -l h_rt=1:0:0",                // when one node is empty
		"-pe mpi 4 -l h_rt=0:30:0",               // when both are
		"-q all.q@r01n01 -l h_rt=1:30:0",         // after that, although it would fit before
		"-q all.q@r01n02 -l h_rt=0:20:0," + most, // when the memory is free
		"-q all.q@r01n02 -l h_rt=4:0:0",          // too long for the free slot
		"-pe mpi 4",                              // with no limit
	} {
		waiting = append(waiting, submit(t, demo, "-p -"+strconv.Itoa(100*(i+1))+" "+request+" sleep 600"))
	}
	behind := submit(t, demo, "-p -900 -l h_rt=9:0:0 true")
	awaitWhy(t, demo, behind, "No start can be estimated")

	schedule := l.HeadPlatform().SGECommon + "/schedule"
	l.Eventually(t, "grep ^"+behind+":1:RESERVING "+schedule, "RESERVING")
	var answers []sge.Answer
	if err := json.Unmarshal([]byte(demo.Sh(t, "muster why --json "+strings.Join(waiting, " "))), &answers); err != nil || len(answers) != len(waiting) {
		t.Fatal(answers, err)
	}
	for _, answer := range answers {
		reserved := l.Sh(t, "grep ^"+strconv.Itoa(answer.ID)+":1:RESERVING "+schedule+" | tail -n 1 | cut -d : -f 4")
		// The scheduler and qstat may each have read the clock in another second.
		if theirs, _ := strconv.ParseInt(reserved, 10, 64); max(theirs-answer.EstimatedStart.Unix(), answer.EstimatedStart.Unix()-theirs) > 5 {
			t.Errorf("job %d: the estimate is %d, and the reservation %s", answer.ID, answer.EstimatedStart.Unix(), reserved)
		}
	}
}

// checkImpossibleRequests needs free slots, beside which such a job was once said to be about to start.
func checkImpossibleRequests(t *testing.T, l *labtest.Lab, demo labtest.Shell) {
	l.Sh(t, "qconf -mattr queue h_cpu 10:00:00 all.q; qconf -dattr queue pe_list pvm all.q")
	defer l.Sh(t, "qconf -mattr queue h_cpu INFINITY all.q; qconf -aattr queue pe_list pvm all.q")
	for request, want := range map[string]string{
		"-l mem_free=9000G":     "it needs 1 slot with 9000.0G of memory",
		"-l virtual_free=9000G": "no node matches its -l virtual_free=9000G",
		"-l mem_total=9000G":    "no node matches its -l mem_total=9000G",
		"-l num_proc=9999":      "no node matches its -l num_proc=9999",
		"-l h_cpu=11:00:00":     "no node matches its -l h_cpu=39600",
		"-l muster_image=none":  "no node matches its -l muster_image=none",
		"-l hostname=head":      "no node matches its -l hostname=head",
		"-pe pvm 2":             "none of its queues has the parallel environment pvm",
	} {
		demo.Sh(t, "muster why "+submit(t, demo, request+" true"), "It can never start: "+want)
	}
	later := submit(t, demo, "-a 203701010000 true")
	demo.Sh(t, "muster why "+later, "not to start before 2037-01-01")
}
