package apply

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"muster/internal/ops/guard"
)

// Change is one thing that apply did, or in a dry run would do.
type Change struct {
	Service string `json:"service"`
	Text    string `json:"change"`
	// Diff is a file's difference, in a dry run. That of a secret file is not shown.
	Diff string `json:"diff,omitempty"`
}

func (c Change) String() string { return c.Service + ": " + c.Text }

// Outcome is all that a program needs to know of an apply.
type Outcome struct {
	Changed bool     `json:"changed"`
	Changes []Change `json:"changes"`
	// Failures has the error of each service that failed. The others were applied.
	Failures map[string]string `json:"failures"`
	// Refused says that the change is destructive, and needs --force.
	Refused bool   `json:"refused"`
	Error   string `json:"error,omitempty"`
}

// NewOutcome sums up the changes that Options.Changed got, and the error of Apply.
func NewOutcome(changes []Change, err error) Outcome {
	outcome := Outcome{Changed: len(changes) > 0, Changes: append([]Change{}, changes...), Failures: map[string]string{}}
	// Services run side by side, and the output should not vary with that.
	slices.SortStableFunc(outcome.Changes, func(a, b Change) int { return cmp.Compare(a.Service, b.Service) })
	if err != nil {
		outcome.Error, outcome.Refused = err.Error(), errors.As(err, &guard.Refusal{})
	}
	failures, _ := errors.AsType[Failures](err)
	for name, failure := range failures {
		outcome.Failures[name] = failure.Error()
	}
	return outcome
}

func (r *run) reporter(name string) func(change string) {
	return func(text string) { r.report(Change{Service: name, Text: text}) }
}

func (r *run) report(change Change) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.changed = true
	if r.Changes != nil {
		_, _ = io.WriteString(r.Changes, cmp.Or(change.Diff, change.String()+"\n"))
	}
	if r.Changed != nil {
		r.Changed(change)
	}
}
