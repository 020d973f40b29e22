// Package story tells what has become of a job, from the scheduler's queue and qmaster's records.
package story

import (
	"time"

	"muster/sge-port/units"
)

// State is where a job is in its life. An array is running while any task runs, and then waiting while any waits.
type State string

// The states.
const (
	Waiting State = "waiting"
	Running State = "running"
	Ended   State = "ended"
)

// Outcome is how a job or a task ended.
type Outcome string

// The outcomes.
const (
	Succeeded   Outcome = "succeeded"
	Failed      Outcome = "failed"
	Crashed     Outcome = "crashed"
	TimeLimit   Outcome = "time-limit"
	MemoryLimit Outcome = "memory-limit"
	CPULimit    Outcome = "cpu-limit"
	FileLimit   Outcome = "file-limit"
	Deleted     Outcome = "deleted"
	Killed      Outcome = "killed"
	NotStarted  Outcome = "not-started"
	NodeFailure Outcome = "node-failure"
	Unknown     Outcome = "unknown"
)

var outcomeWords = map[Outcome]string{
	Succeeded: "succeeded", Failed: "failed", Crashed: "crashed", TimeLimit: "out of time", MemoryLimit: "out of memory",
	CPULimit: "out of CPU time", FileLimit: "file too large", Deleted: "deleted", Killed: "killed", NotStarted: "could not start",
	NodeFailure: "node failure", Unknown: "no record",
}

// Words names the outcome for people.
func (o Outcome) Words() string { return outcomeWords[o] }

// Story is all that is known of a job, or of one task of an array. Times and sizes are 0 where they are not known.
type Story struct {
	ID      int    `json:"id"`
	Task    int    `json:"task,omitempty"`
	Name    string `json:"name"`
	Owner   string `json:"owner"`
	Project string `json:"project,omitempty"`
	Queue   string `json:"queue,omitempty"`
	State   State  `json:"state"`
	// Cause is that of `muster why`, for a job that waits.
	Cause string `json:"cause,omitempty"`
	// Outcome of an array is that of most of the tasks that did not succeed, if there are any.
	Outcome    Outcome `json:"outcome,omitempty"`
	ExitStatus *int    `json:"exit_status,omitempty"`
	// Text says what is happening or happened, and Next what to try. Both are a sentence a line, and name no path.
	Text []string `json:"text"`
	Next []string `json:"next,omitempty"`

	Submitted      time.Time `json:"submitted,omitzero"`
	EstimatedStart time.Time `json:"estimated_start,omitzero"`
	Started        time.Time `json:"started,omitzero"`
	Ended          time.Time `json:"ended,omitzero"`
	Nodes          []string  `json:"nodes,omitempty"`
	Slots          int       `json:"slots,omitempty"`
	// Requests holds the job's -l.
	Requests map[string]string `json:"requests,omitempty"`
	// The figures of an array are those of the task that had most, but CPUSeconds and CoreSeconds are sums.
	WaitSeconds      int64   `json:"wait_seconds"`
	RunSeconds       int64   `json:"run_seconds"`
	TimeLimitSeconds int64   `json:"time_limit_seconds,omitempty"`
	CoreSeconds      float64 `json:"core_seconds,omitempty"`
	CPUSeconds       float64 `json:"cpu_seconds,omitempty"`
	// MemoryBytes is address space, as h_vmem counts it. ResidentBytes is the RAM of the largest process.
	MemoryBytes      float64 `json:"memory_bytes,omitempty"`
	ResidentBytes    float64 `json:"resident_bytes,omitempty"`
	MemoryAskedBytes float64 `json:"memory_asked_bytes,omitempty"`
	// EarlierRuns counts the times that it was started before, and put back in the queue.
	EarlierRuns int         `json:"earlier_runs,omitempty"`
	Tasks       []TaskGroup `json:"tasks,omitempty"`

	Private
	// Warnings name the sources that could not be read.
	Warnings []string `json:"warnings,omitempty"`
}

// Private is the part of a Story that is for the job's owner.
type Private struct {
	Directory string `json:"directory,omitempty"`
	Command   string `json:"command,omitempty"`
	// Output and Errors are the same file for a job with -j y. An array's are those of its task ShownTask.
	Output    string `json:"output,omitempty"`
	Errors    string `json:"errors,omitempty"`
	ShownTask int    `json:"shown_task,omitempty"`
	// NoOutput says that the job has started, and that this machine sees no such file.
	NoOutput bool `json:"no_output,omitempty"`
	// Messages are the scheduler's own, which may hold paths.
	Messages []string `json:"messages,omitempty"`
	// LastLines end the errors, or else the output, of a job that went wrong. ReadOutput fills them in.
	LastLines []string `json:"last_lines,omitempty"`
}

// TaskGroup is an array's tasks that have the same state and outcome.
type TaskGroup struct {
	State   State       `json:"state"`
	Outcome Outcome     `json:"outcome,omitempty"`
	Count   int         `json:"count"`
	Tasks   units.Tasks `json:"tasks,omitempty"`
}

// Public gives the story without its owner's paths and output.
func (s Story) Public() Story {
	s.Private = Private{}
	return s
}

// Status is the state, or how the job ended, in a word or three.
func (s Story) Status() string { return status(s.State, s.Outcome) }

func status(state State, outcome Outcome) string {
	if state == Ended {
		return outcome.Words()
	}
	return string(state)
}
