package web_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"muster/internal/web"
	"muster/internal/web/webtest"
	sge "muster/sge-port"
	"muster/sge-port/accounting"
)

func record(t *testing.T, readings web.Readings, lines ...any) {
	t.Helper()
	var text []byte
	for _, line := range lines {
		text = fmt.Append(text, line)
	}
	if err := os.WriteFile(readings.Records.Paths.Accounting, text, 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestReasonsInTheQueue(t *testing.T) {
	readings := madeUp(t, 5, "")
	waiting, start := readings.Report.Waiting, time.Date(2031, 3, 4, 5, 6, 0, 0, time.UTC)
	readings.Reasons = []sge.Answer{
		{Job: waiting[0], Cause: "busy", Text: []string{"All slots are in use.", "It is first in line."}, EstimatedStart: start},
		{Job: waiting[1], Cause: "other", Text: []string{"Slots are free, but the scheduler says:", "  <no>"}},
	}
	v := visit(t, readings)
	v.get("/queue", 200, "All slots are in use. It should start by 4 Mar 05:06.", "the scheduler says: &lt;no&gt;", `<a href="/jobs/6">6</a>`)
	v.get("/api/jobs", 200, `"waiting":true,"cause":"busy","reason":"All slots are in use.","estimated_start":"2031-03-04T05:06:00Z"}`)

	readings.Reasons, readings.ReasonsErr = nil, errors.New("qhost failed")
	v = visit(t, readings)
	v.get("/queue", 200, "Why jobs wait is not known", "qhost failed", "!scheduler is down")
	v.get("/api/jobs", 200, `"waiting":true}`)
}

// The messages are those of the shepherd's builtin_starter.c.
func TestAJobInErrorShowsNoPath(t *testing.T) {
	for message, reason := range map[string]string{
		"error: can't chdir to /private/x: No such file or directory":               "its working directory",
		`error: can't open output file "/private/x": Permission denied`:             "its output file",
		`can't stat() "/private/x" as stderr_path: Permission denied KRB5CCNAME=no`: "its output file",
		"error: can't open /private/x as dummy input file":                          "its input file",
		`unable to find shell "/private/sh"`:                                        "its shell",
		"something new about /private/x":                                            "It failed to start.",
	} {
		readings := madeUp(t, 1, "")
		job := &readings.Report.Waiting[0]
		job.State = "Eqw"
		readings.Reasons = []sge.Answer{{Job: *job, Cause: "error", Text: []string{"It failed to start:", "  01/02/2031 03:04:05 [1001:77]: " + message, "Fix that."}}}
		readings.Records.Scheduler = webtest.Queue{job.ID: {Waiting: readings.Reasons, Submission: accounting.Submission{
			ID: job.ID, Owner: job.Owner, Name: job.Name, Directory: "/private", Command: "/private/run", Output: "/private/out",
		}}}
		v := visit(t, readings)
		for _, route := range []string{"/", "/queue", "/api/jobs", "/api/cluster"} {
			v.get(route, 200, reason, "!private")
		}
		for _, route := range []string{"/jobs/2", "/api/jobs/2"} {
			v.get(route, 200, "qmod -cj 2", "!private")
		}
	}
}

func TestEndedJobs(t *testing.T) {
	readings := madeUp(t, 1, "")
	start := time.Now().Add(-3 * time.Hour)
	record(t, readings,
		webtest.Run{ID: 1, Started: start}, // still in the queue
		webtest.Run{ID: 40, Name: "<b>bold", Owner: "grace", Started: start, Wait: time.Minute, Length: time.Hour, ExitStatus: 3},
		webtest.Run{ID: 41, Task: 1, Started: start, Length: 2 * time.Hour},
		webtest.Run{ID: 41, Task: 2, Started: start, Length: 2 * time.Hour, ExitStatus: 127})
	v := visit(t, readings)
	const newestFirst = "41runada failed60 min ago0 s2 h1It is an array of 2 tasks: 1 failed, 1 succeeded.40<b>boldgrace failed2 h ago1 min1 h1It failed with exit status 3."
	if text := textOf(v.get("/queue?state=ended", 200, `!href="/jobs/1"`)); !strings.Contains(text, newestFirst) {
		t.Errorf("the list is %s", text)
	}
	v.get("/queue?state=ended&user=grace", 200, `href="/jobs/40"`, `!href="/jobs/41"`)
	v.get("/api/jobs/ended?user=grace", 200, `{"jobs":[{"id":40,`, `!"id":41`)
	v.get("/api/jobs/ended?user=nobody", 200, `{"jobs":[],`)
	v.get("/jobs/40", 200, "It failed with exit status 3.", "What to try", `<a href="/nodes?set=r01n01">r01n01, in all.q`, "!<b>bold")
	v.get("/jobs?job=+40", 200, "Job 40")
	v.get("/jobs/41.1-2:1", 200, `<a href="/jobs/41.2">41.2</a> (failed)`)
	v.get("/jobs/41.2", 200, "a command was not found", `<a href="/jobs/41">`)
	v.get("/api/jobs/40", 200, `"state":"ended","outcome":"failed","exit_status":3`, `"read":"`)
	v.get("/nodes?set=40", 404, `<a href="/jobs/40">`)
	for _, prefix := range []string{"/jobs/", "/api/jobs/"} {
		v.get(prefix+"99", 404, "job 99 is neither in the queue nor in the records")
		v.get(prefix+"41.3", 404, "task 3 of job 41")
		for _, number := range []string{"0", "-1", "x", "1,2", "40.0", "99999999999999999999"} {
			v.get(prefix+number, 400, "is not a job")
		}
	}
}

func TestRecordsOfAnotherMachineAreNotShown(t *testing.T) {
	unprobed, unscheduled := madeUp(t, 1, ""), madeUp(t, 1, "[services]\nscheduler = false\n")
	unprobed.Report.NotProbed = errors.New("this is not the head")
	for _, route := range []string{"/jobs/1", "/queue?state=ended", "/usage", "/api/jobs/1", "/api/jobs/ended", "/api/usage"} {
		visit(t, unprobed).get(route, 503, "this is not the head")
		visit(t, unscheduled).get(route, 404, "runs no scheduler")
	}
}
