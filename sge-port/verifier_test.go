package sge

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"muster/racks"
)

func verifierSite() *racks.Site {
	site := &racks.Site{Nodes: []*racks.Node{{Cores: 100}}}
	site.Scheduler = racks.Scheduler{ShortPercent: 10, ShortMinutes: 60, DefaultMemory: "2G"}
	site.Queues = map[string]racks.Queue{"big": {MaxTime: racks.Interval{Duration: 48 * time.Hour}}, "quick": {MaxTime: racks.Interval{Duration: time.Hour}}, "open": {}}
	return site
}

// verify gives the script's answer to one job's parameters, which are separated by semicolons.
func verify(t *testing.T, site *racks.Site, parameters string) string {
	t.Helper()
	script := exec.Command("sh", "-c", string(jobVerifier(site, []string{"eve", "mallory"})))
	script.Stdin = strings.NewReader("START\nPARAM " + strings.ReplaceAll(parameters, ";", "\nPARAM ") + "\nBEGIN\nQUIT\n")
	out, err := script.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", parameters, err, out)
	}
	return strings.NewReplacer("STARTED\n", "", "PARAM ", "", "RESULT STATE ", "", "\n", ";").Replace(strings.TrimSpace(string(out)))
}

func TestVerifierBooks(t *testing.T) {
	site := verifierSite()
	site.Queues = nil
	for parameters, want := range map[string]string{
		"USER ada":                              "ACCEPT",
		"USER ev":                               "ACCEPT",
		"USER eve":                              "REJECT the account eve is locked or has expired; ask the cluster's admin",
		"l_hard mem_free=20G":                   "l_hard mem_free=20G,booked_memory=20G;CORRECT",
		"l_hard mem_free=20G,booked_memory=20G": "ACCEPT",
		"l_hard mf=1000M,h_vmem=1g":             "l_hard mf=1000M,h_vmem=1g,booked_memory=1000M;CORRECT",
		"l_hard h_vmem=3G,mf=2500M,booked_memory=1":  "l_hard mf=2500M,h_vmem=3G,booked_memory=3G;CORRECT",
		"l_hard h_vmem=2G,mem_free=20G":              "l_hard mem_free=20G,h_vmem=20G,booked_memory=20G;CORRECT",
		"l_hard h_vmem=INFINITY,mem_free=1073741824": "l_hard h_vmem=INFINITY,mem_free=1073741824,booked_memory=1073741824;CORRECT",
		"l_hard h_rt=1:0:0":                          "l_hard h_rt=1:0:0,long_slots=0;CORRECT",
		"l_hard h_rt=3601,long_slots=0":              "l_hard h_rt=3601,long_slots=1;CORRECT",
		"pe_min 91":                                  "l_hard long_slots=0;CORRECT",
	} {
		if got := verify(t, site, parameters); got != want {
			t.Errorf("%s gives %q, want %q", parameters, got, want)
		}
	}
}

// New jobs are steered by the script, and waiting ones by apply.
func TestBothSteerAlike(t *testing.T) {
	const others = "!(big.q|quick.q)"
	site := verifierSite()
	for _, c := range []struct{ queues, master, time, want string }{
		{want: others},
		{time: "7200"},
		{queues: "big.q", want: "big.q"},
		{queues: "*@n1,quick.q@n2,*@@gpu", want: others + "@n1,quick.q@n2," + others + "@@gpu"},
		{queues: "!(old.q)", want: others},
		{master: "big.q@n1"},
		{master: "all.q@n1", want: others},
	} {
		job, parameters := request{Queues: members(c.queues), MasterQueues: members(c.master)}, "q_hard "+c.queues+";masterq "+c.master
		if c.time != "" {
			job.Asked, parameters = resources{{Name: "h_rt", Value: c.time}}, parameters+";l_hard h_rt="+c.time
		}
		want := "q_hard " + c.want + ";CORRECT"
		if c.want == c.queues {
			want = "ACCEPT"
		}
		if script, apply := verify(t, site, parameters), strings.Join(job.steered(shorterQueues(site)), ","); script != want || apply != c.want {
			t.Errorf("%+v: the script gives %q, and apply %q", c, script, apply)
		}
	}
	site.Queues["all"] = racks.Queue{MaxTime: racks.Interval{Duration: 24 * time.Hour}}
	if got := shorterQueues(site); !slices.Equal(got, []string{"quick.q"}) {
		t.Errorf("with a day in all.q, jobs avoid %v", got)
	}
}
