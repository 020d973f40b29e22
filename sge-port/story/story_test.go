package story

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	sge "muster/sge-port"
	"muster/sge-port/accounting"
	"muster/sge-port/accounting/accountingtest"
)

// emptyQueue has big.q, with limits of its own. The lab's tests cover jobs that are still queued.
type emptyQueue struct{ err error }

func (q emptyQueue) Queued(context.Context, int) (*sge.Queued, error) { return nil, q.err }

func (emptyQueue) QueueLimits(context.Context) (map[string]map[string]string, error) {
	return map[string]map[string]string{"all.q": {"h_rt": "INFINITY"}, "big.q": {"h_rt": "48:00:00", "h_vmem": "4G"}}, nil
}

var submitted = time.Now().Add(-72 * time.Hour).Unix()

type record = accounting.Record

// reader gives job 7 the records that have no number.
func reader(t *testing.T, submissions, log string, records ...record) Reader {
	for i := range records {
		r := &records[i]
		if r.ID == 0 {
			r.ID = 7
		}
		if r.Submitted == 0 {
			r.Submitted, r.Started = submitted, r.Started+submitted+60
		}
	}
	var lines string
	for message := range strings.Lines(log) {
		lines += time.Unix(submitted+90, 0).Format("01/02/2006 15:04:05") + "|worker|head|I|" + message
	}
	return Reader{emptyQueue{}, accountingtest.Write(t, map[string]string{"accounting": accountingtest.Lines(records...), "submissions": submissions, "messages": lines})}
}

// submission takes the fields after the name, with commas between them.
func submission(id int, owner, fields string) string {
	return strings.ReplaceAll(fmt.Sprintf("%d,%d,%s,solve,%s\n", id, submitted, owner, fields), ",", "\x1f")
}

func tell(t *testing.T, r Reader, task int) Story {
	t.Helper()
	story, err := r.Story(t.Context(), 7, task)
	if err != nil || len(story.Warnings) > 0 {
		t.Fatal(err, story.Warnings)
	}
	return story
}

func mustSay(t *testing.T, story Story, wants ...string) {
	t.Helper()
	said := fmt.Sprintln(story.Text, story.Next, story.Facts(), story.Messages, story.LastLines)
	for _, want := range wants {
		if !strings.Contains(said, want) {
			t.Errorf("it does not say %q:\n%s", want, said)
		}
	}
}

func TestEndings(t *testing.T) {
	const (
		all    = "-l h_cpu=900,h_rt=3600,h_vmem=1G"
		logged = "removing trigger to terminate job 7.1\n"
	)
	killed := func(r record) record { r.Failed, r.ExitStatus = max(r.Failed, 37), 137; return r }
	for _, c := range []struct {
		record  record
		log     string
		outcome Outcome
		words   string
	}{
		{record{}, "ada has registered the job 7 for deletion", Succeeded, "ended normally"},
		{killed(record{Category: all, Seconds: 3601, Memory: 1 << 29, CPU: 800}), "", TimeLimit, "-l h_rt=2:00:00"},
		{killed(record{Category: all, Seconds: 3590, Memory: 1.1 * (1 << 30)}), "", MemoryLimit, "-l h_vmem=2G"},
		{killed(record{Category: all, Seconds: 950, CPU: 901}), "", CPULimit, "h_cpu=0:15:00 a slot"},
		{killed(record{Category: all, Seconds: 3600, Slots: 8, Memory: 5 << 30, CPU: 7000}), "", TimeLimit, "h_rt=1:00:00"},
		{killed(record{Category: all, Seconds: 100, Slots: 8, Memory: 5 << 30}), "", MemoryLimit, "h_vmem=1.0G a slot"},
		{killed(record{Queue: "big.q", Seconds: 48 * 3600}), "", TimeLimit, "big.q allows no more"},
		{killed(record{Queue: "big.q", Category: "-l h_rt=108000", Seconds: 30 * 3600}), "", TimeLimit, "such as -l h_rt=48:00:00"},
		{killed(record{Queue: "big.q", Seconds: 60, Memory: 5 << 30}), "", MemoryLimit, "h_vmem=4.0G"},
		{killed(record{Queue: "gone.q", Seconds: 60}), "", TimeLimit, "a limit that gone.q had then"},
		{killed(record{Failed: 100, Category: all}), logged + "root has registered the job 7 for deletion", Deleted, "deleted by root"},
		{killed(record{Failed: 100}), logged + "root has registered the job 77 for deletion", Killed, "no one deleted it and"},
		{killed(record{Failed: 100}), "", Killed, "Someone deleted it with qdel, or"},
		{killed(record{Failed: 100, Category: "-l h_rss=100M"}), logged, MemoryLimit, "-l h_rss=200M"},
		{killed(record{Failed: 100, Category: all, CPU: 899}), logged, CPULimit, "h_cpu"},
		{killed(record{Failed: 100}), "tightly integrated parallel task 7.1 task 1.n2 failed - killing job", Killed, "its part on n2"},
		{record{ExitStatus: 158, Category: "-l s_rt=60", Seconds: 60}, "", TimeLimit, "s_rt=0:01:00"},
		{record{ExitStatus: 158, Category: "-l s_rt=6000", Seconds: 60}, "", Killed, "SIGUSR1"},
		{record{ExitStatus: 152, Category: "-l s_vmem=1G", Memory: 2 << 30}, "", MemoryLimit, "s_vmem"},
		{record{ExitStatus: 153}, "", FileLimit, "h_fsize"},
		{record{ExitStatus: 139, Category: all}, "", Crashed, "raise -l h_vmem from 1.0G"},
		{record{ExitStatus: 127}, "", Failed, "not found"},
		{record{ExitStatus: 255}, "", Failed, "exit status 255"},
		{record{Failed: 19}, "", NodeFailure, "lost it on n1"},
		{record{Failed: 28, Submitted: submitted}, "job 7.1 failed on host n1 general changing into working directory because: can't chdir to /tmp/x", NotStarted, "can't chdir to /tmp/x"},
		{record{Slots: 8, Seconds: 3600, CPU: 3600}, "", Succeeded, "about 1.0 of its 8 cores"},
		{record{Seconds: 3600, CPU: 4 * 3600}, "", Succeeded, "Ask for them with -pe smp"},
		{record{Seconds: 3600, CPU: 3600, Memory: 1 << 30, Category: "-l mem_free=20G"}, "", Succeeded, "under a quarter"},
	} {
		story := tell(t, reader(t, "", c.log, c.record), 0)
		if mustSay(t, story, c.words); story.Outcome != c.outcome {
			t.Errorf("%+v: the outcome is %s, want %s", c.record, story.Outcome, c.outcome)
		}
	}
}

func TestAParallelJobThatRanTwice(t *testing.T) {
	story := tell(t, reader(t, submission(7, "ada", ",n,,x,,"), "",
		record{Node: "n9", IsPart: true, CPU: 999}, record{Node: "n8", Failed: 25, Seconds: 50},
		record{Node: "n2", IsPart: true, Started: 101, CPU: 10, Memory: 3 << 30}, record{Node: "n2", IsPart: true, Started: 150, CPU: 10, Memory: 2 << 30},
		record{Node: "n1", Started: 100, Seconds: 100, Slots: 4, CPU: 20, Memory: 1 << 30, Category: "-l booked_memory=2G,h_vmem=2G -pe mpi 4"}), 0)
	mustSay(t, story, "{Earlier runs 1}", "n[1-2], in all.q", "{Waited 2 min 40 s}", "40 s, 10% of", "4.0G at its peak, 50% of 8.0G", "{Asked for h_vmem=2G}")
}

func TestAnArray(t *testing.T) {
	r := reader(t, submission(7, "ada", "1-9:1,y,/work,x,logs/,"), "ada has registered the job-array task 7.6 for deletion\nada has deleted job-array tasks 7-9:1 of job 7",
		record{Task: 1}, record{Task: 2, ExitStatus: 1}, record{Task: 3, Failed: 37, ExitStatus: 137, Seconds: 60, Category: "-l h_rt=60"},
		record{Task: 4, ExitStatus: 1}, record{Task: 5}, record{Task: 6, Failed: 100, ExitStatus: 137})
	mustSay(t, tell(t, r, 0), "9 tasks: 4 deleted, 2 failed, 1 out of time, 2 succeeded", "2 failed: 2,4", "Task 3: It ran out of time", "Task 6: It was deleted by ada")
	mustSay(t, tell(t, r, 4), "exit status 1", "{Output /work/logs/solve.o7.4, which is not there")
	mustSay(t, tell(t, r, 8), "deleted by ada, with qdel, and has no record")
	if _, err := r.Story(t.Context(), 7, 10); !errors.Is(err, ErrUnknown) {
		t.Errorf("task 10: %v", err)
	}
}

func TestANumberThatCameRoundAgain(t *testing.T) {
	story := tell(t, reader(t, submission(7, "bo", ",n,/secret,x,,"), "", record{Owner: "bo", Submitted: 1e9, Started: 1e9, ExitStatus: 1}, record{}), 0)
	if story.Owner != "ada" || story.Outcome != Succeeded || story.EarlierRuns > 0 || story.Directory != "" {
		t.Errorf("%+v", story)
	}
}

func TestOutputAndWhoSeesIt(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(os.WriteFile(dir+"/solve-7.err", []byte(strings.Repeat("noise\n", 5000)+"MemoryError\n"), 0o600), syscall.Mkfifo(dir+"/pipe", 0o600)); err != nil {
		t.Fatal(err)
	}
	failed := record{ExitStatus: 1, Category: "-l h_vmem=300M"}
	story := tell(t, reader(t, submission(7, "ada", ",n,"+dir+",secret.sh,"+dir+",:$JOB_NAME-$JOB_ID.err"), "", failed), 0)
	public, _ := json.Marshal(story.Public())
	if shown := string(public) + fmt.Sprint(story.Public().Facts()); strings.Contains(shown, dir) || strings.Contains(shown, "secret") {
		t.Errorf("others are shown %s", shown)
	}
	story.ReadOutput()
	if mustSay(t, story, dir+"/solve.o7", "noise MemoryError]", "-l h_vmem=600M"); story.Outcome != MemoryLimit {
		t.Errorf("the outcome is %s", story.Outcome)
	}
	story = tell(t, reader(t, submission(7, "ada", ",y,"+dir+",x,pipe,"), "", failed), 0)
	if story.ReadOutput(); story.Outcome != Failed {
		t.Errorf("with a pipe, the outcome is %s", story.Outcome)
	}
}

func TestWhileQmasterIsDown(t *testing.T) {
	r, down := reader(t, "", "", record{}), errors.New("qmaster does not answer")
	r.Scheduler = emptyQueue{down}
	if story, err := r.Story(t.Context(), 7, 0); err != nil || story.Outcome != Succeeded || len(story.Warnings) != 1 {
		t.Error(story, err)
	}
	if _, err := r.Story(t.Context(), 8, 0); !errors.Is(err, down) {
		t.Errorf("a job that may be queued gives %v", err)
	}
}

func TestRecent(t *testing.T) {
	r := reader(t, submission(4, "ada", ",n,,x,,")+submission(5, "bo", ",n,,x,,"), "ada has deleted job 4\nbo has deleted job 5\n",
		record{ID: 9, Submitted: 1e9, Started: 1e9}, record{ID: 2, Seconds: 5}, record{ID: 1, Seconds: 900, ExitStatus: 1}, record{ID: 3, Seconds: 950, Task: 1}, record{ID: 6, Seconds: 999, Owner: "bo"})
	for _, c := range []struct {
		owner string
		limit int
		want  string
	}{{"ada", 9, "1 failed,4 deleted,2 succeeded,"}, {"", 2, "6 succeeded,1 failed,"}} {
		stories, err := r.Recent(t.Context(), c.owner, c.limit, func(id int) bool { return id == 3 })
		got := ""
		for _, story := range stories {
			got += story.Number() + " " + story.Status() + ","
		}
		if got != c.want || err != nil {
			t.Errorf("%q has %s (%v), want %s", c.owner, got, err, c.want)
		}
	}
}
