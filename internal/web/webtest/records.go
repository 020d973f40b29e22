package webtest

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	sge "muster/sge-port"
	"muster/sge-port/accounting"
	"muster/sge-port/story"
)

// Queue is a scheduler that has these jobs, by number.
type Queue map[int]*sge.Queued

// Queued gives nil for any other.
func (q Queue) Queued(_ context.Context, id int) (*sge.Queued, error) { return q[id], nil }

// QueueLimits gives none.
func (Queue) QueueLimits(context.Context) (map[string]map[string]string, error) { return nil, nil }

func records(dir string) story.Reader {
	paths := accounting.Paths{Accounting: filepath.Join(dir, "accounting"), Submissions: filepath.Join(dir, "submissions"), Log: filepath.Join(dir, "messages")}
	return story.Reader{Scheduler: Queue{}, Paths: paths}
}

// Run is a job that has ended on r01n01. It kept half of its cores busy.
type Run struct {
	ID, Task, Slots, ExitStatus int
	Owner, Name                 string
	Started                     time.Time
	Wait, Length                time.Duration
}

// String gives its line of the accounting file.
func (r Run) String() string {
	start, length, slots := r.Started.Unix(), int64(r.Length.Seconds()), max(r.Slots, 1)
	return fmt.Sprintf("all.q:r01n01:staff:%s:%s:%d:sge:0:%d:%d:%d:0:%d:%d:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:NONE:defaultdepartment:NONE:%d:%d:%d:0:0:NONE:0:NONE:0:0:0\n",
		cmp.Or(r.Owner, "ada"), cmp.Or(r.Name, "run"), r.ID, start-int64(r.Wait.Seconds()), start, start+length, r.ExitStatus, length, slots, r.Task, length*int64(slots)/2)
}
