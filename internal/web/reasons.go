package web

import (
	"regexp"
	"strings"
	"time"

	sge "muster/sge-port"
)

// joinReasons matches by state and not by task, since an array's tasks may have started between two qstats.
func (s *Snapshot) joinReasons(answers []sge.Answer) {
	type key struct {
		id    int
		state string
	}
	byJob := make(map[key]*sge.Answer, len(answers))
	for i, answer := range answers {
		byJob[key{answer.ID, answer.State}] = &answers[i]
	}
	for _, job := range s.Jobs[s.Totals.Running:] {
		if answer := byJob[key{job.ID, job.State}]; answer != nil {
			job.Cause, job.Reason, job.EstimatedStart = answer.Cause, publicReason(*answer), answer.EstimatedStart
		}
	}
}

// startErrors put the shepherd's messages, which hold the owner's paths, into words that hold none.
var startErrors = []struct {
	message *regexp.Regexp
	reason  string
}{
	{regexp.MustCompile(`: can't chdir to `), "It could not start: its working directory is not on the node."},
	{regexp.MustCompile(`: can't open output file |: can't stat\(\) .* as std(out|err)_path`), "It could not start: its output file could not be opened."},
	{regexp.MustCompile(`as dummy input file|as stdin_path|is a directory not a file`), "It could not start: its input file could not be opened."},
	{regexp.MustCompile(`: unable to find shell |: execv\w*\(`), "It could not start: the node does not have its shell or interpreter."},
	{regexp.MustCompile(`: can't get passwd entry`), "It could not start: the node does not have its owner's account."},
	{regexp.MustCompile(`exit_status of \S+( start)? = 100`), "It ended with exit status 100, which keeps it in the queue as a job in error."},
}

// publicReason is a line that anyone may read.
func publicReason(answer sge.Answer) string {
	if answer.Cause == "error" {
		messages := strings.Join(answer.Text, "\n")
		for _, known := range startErrors {
			if known.message.MatchString(messages) {
				return known.reason
			}
		}
	} else if len(answer.Text) > 1 && strings.HasSuffix(answer.Text[0], ":") {
		return answer.Text[0] + " " + strings.TrimSpace(answer.Text[1])
	}
	return answer.Reason()
}

// StartsBy rounds the estimated start up to a minute, as `muster why` does.
func (j *Job) StartsBy() string { return j.EstimatedStart.Add(time.Minute - 1).Format("2 Jan 15:04") }
