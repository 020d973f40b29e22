package lostjobs

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"muster/internal/fanout"
	"muster/internal/nodestate"
	"muster/internal/ops/auto/round"
	"muster/racks"
	"muster/services/power"
	sge "muster/sge-port"
)

// finding is what is known for certain of a node. It is zero for one that may be cut off or hung.
type finding struct {
	isOff  bool
	asked  time.Time       // when its power was read
	booted time.Time       // by the head's clock
	active map[string]bool // the jobs that its execd has, as JOB.TASK
}

func (f finding) isUp() bool { return !f.booted.IsZero() }

func (f finding) has(job sge.Job) bool { return f.hasNumber(job.Spec()) }

func (f finding) hasNumber(number string) bool { return f.active[number] || f.active[number+".1"] }

// causeOfLoss ends the sentence "its node ...", or is empty if the run may be alive.
// A boot takes two signs, since the head's clock may have been set, or the spool moved.
func (f finding) causeOfLoss(run sge.Run) string {
	switch {
	case f.isOff && run.Started.Before(f.asked):
		return "was off"
	case f.isUp() && run.Started.Before(f.booted) && !f.has(run.Job) && !run.IsStarting():
		return "restarted"
	}
	return ""
}

// askAgainAfter keeps a wrong password from locking a BMC's account.
const askAgainAfter = 10 * time.Minute

func (s step) examine(ctx context.Context, suspects []round.Node) map[string]finding {
	nodes := round.Plain(suspects)
	var up, silent []*racks.Node
	for i, state := range nodestate.Collect(ctx, s.Site, nodes, nodestate.AskPorts).Nodes {
		switch node := nodes[i]; {
		// A node that answers is on, whatever a BMC that is listed under the wrong name may say.
		case state.Alive():
			delete(s.Unanswered, node.Name)
			up = append(up, node)
		case s.Now.Sub(s.Unanswered[node.Name]).Abs() >= askAgainAfter:
			silent = append(silent, node)
		}
	}
	found, asked := s.askNodes(ctx, up), time.Now()
	for name, reading := range (power.Switch{Site: s.Site}).Status(ctx, silent) {
		found[name] = finding{isOff: reading.State == power.Off, asked: asked}
		if delete(s.Unanswered, name); reading.State == power.Unknown {
			s.Unanswered[name] = s.Now
		}
	}
	return found
}

// listJobs prints the age of process 1 in seconds, and then execd's jobs.
const listJobs = `ps -o etimes= -p 1 && for job in ` + sge.ExecdSpool + `/*/active_jobs/*; do echo "${job##*/}"; done`

func (s step) askNodes(ctx context.Context, nodes []*racks.Node) map[string]finding {
	found := map[string]finding{}
	options := fanout.AsRoot(s.Site)
	options.ConnectTimeout, options.CommandTimeout = 20*time.Second, 30*time.Second
	// In batches, since a boot's time is reckoned from the moment that the last answer came.
	for batch := range slices.Chunk(nodes, 64) {
		answers, _ := fanout.Gather(ctx, fanout.Targets(batch), listJobs, options) // no answer, no finding
		for _, answer := range answers {
			words := strings.Fields(answer.Stdout)
			if answer.Status != fanout.OK || answer.Truncated || len(words) == 0 {
				continue
			}
			if age, err := strconv.Atoi(words[0]); err == nil {
				f := finding{booted: time.Now().Add(-time.Duration(age) * time.Second), active: map[string]bool{}}
				for _, number := range words[1:] {
					f.active[number] = true
				}
				found[answer.Node] = f
			}
		}
	}
	return found
}
