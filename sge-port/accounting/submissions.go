package accounting

import (
	"bytes"
	"strconv"
	"strings"
)

// Submission is what qmaster's verifier noted of a job, since accounting(5) has none of its paths.
type Submission struct {
	ID          int
	Time        int64
	Owner, Name string
	// Tasks is FIRST-LAST:STEP, or empty unless the job is an array.
	Tasks string
	// Directory is empty for a job that runs in its owner's home. Output and Errors are as -o and -e gave them.
	Directory, Command, Output, Errors string
	Joined                             bool // -j y
}

// parseSubmission reads what note_submission in verify-job.sh writes.
func parseSubmission(line []byte) (Submission, bool) {
	fields := strings.Split(string(line), "\x1f")
	if len(fields) != 10 {
		return Submission{}, false
	}
	id, _ := strconv.Atoi(fields[0])
	moment, _ := strconv.ParseInt(fields[1], 10, 64)
	return Submission{
		ID: id, Time: moment, Owner: fields[2], Name: fields[3], Tasks: fields[4],
		Joined: fields[5] == "y", Directory: fields[6], Command: fields[7], Output: fields[8], Errors: fields[9],
	}, id > 0 && moment > 0
}

// SubmissionsOf gives the latest submission under each of the numbers.
func (p Paths) SubmissionsOf(ids ...int) (map[int]Submission, error) {
	wanted, found := map[string]bool{}, map[int]Submission{}
	for _, id := range ids {
		wanted[strconv.Itoa(id)] = true
	}
	err := search(p.Submissions, func(line []byte) {
		if number, _, _ := bytes.Cut(line, []byte{0x1f}); !wanted[string(number)] {
			return
		}
		if submission, ok := parseSubmission(line); ok && submission.Time >= found[submission.ID].Time {
			found[submission.ID] = submission
		}
	}, func([]byte) bool { return len(found) == len(wanted) })
	return found, err
}
