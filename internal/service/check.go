package service

import (
	"context"
	"fmt"

	"muster/racks"
)

// Check is one line of `muster doctor`. It changes nothing.
type Check struct {
	Name string
	// Wanted says whether to run it. If it is nil, the check goes with its service.
	Wanted func(*racks.Site) bool
	// Remote says that it needs only a route to the cluster, and so can run off the head.
	Remote bool
	Run    func(context.Context, *racks.Site) Finding
}

// Always is a Wanted for every site.
func Always(*racks.Site) bool { return true }

// Finding is the outcome of a Check.
type Finding struct {
	Check  string `json:"check"`
	State  string `json:"state"`
	Detail string `json:"detail"`
	Fix    string `json:"mend,omitempty"`
}

// The values of a finding's State. A warning is something that the cluster runs without.
const (
	OK      = "ok"
	Warning = "warning"
	Failed  = "failed"
)

// Reapply is the commonest fix.
const Reapply = "run `muster apply`"

// Pass is a finding of no fault.
func Pass(format string, args ...any) Finding {
	return Finding{State: OK, Detail: fmt.Sprintf(format, args...)}
}

// Fail is a finding of a fault, with its fix.
func Fail(problem any, fix string) Finding {
	return Finding{State: Failed, Detail: fmt.Sprint(problem), Fix: fix}
}

// Warn is a finding of a fault that the cluster runs with.
func Warn(problem any, fix string) Finding {
	return Finding{State: Warning, Detail: fmt.Sprint(problem), Fix: fix}
}
