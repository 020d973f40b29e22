// Package testjob runs a job of muster's own on a drained node.
package testjob

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"muster/internal/service"
	"muster/racks"
	sge "muster/sge-port"
)

// Queue is one that no user's job can enter, so that only muster's job is risked on a node that is not yet trusted.
type Queue struct {
	Site *racks.Site
	Name string // also that of its access list, and of the job
	Dir  string // for a passing file
}

// DefaultScript must be able to write where jobs do.
const DefaultScript = `uname -a >"$TMPDIR/canary"`

// Make copies muster's queue, so that the job starts as a user's would.
func (q Queue) Make(ctx context.Context, node string) error {
	cell := sge.CellOf(q.Site)
	dump, err := cell.Run(ctx, "qconf", "-sq", sge.Queue)
	if err != nil {
		return err
	}
	own := map[string]string{
		"qname": q.Name, "hostlist": node, "user_lists": q.Name, "xuser_lists": "NONE", "projects": "NONE", "slots": "1",
		"pe_list": "NONE", "load_thresholds": "NONE", "calendar": "NONE", "subordinate_list": "NONE", "initial_state": "default",
	}
	var queue strings.Builder
	for line := range strings.Lines(dump) {
		if name, _, _ := strings.Cut(line, " "); own[name] != "" {
			line = name + " " + own[name] + "\n"
		}
		queue.WriteString(line)
	}
	file := filepath.Join(q.Dir, q.Name)
	defer func() { _ = os.Remove(file) }()
	if err := os.WriteFile(file, []byte(queue.String()), 0o644); err != nil {
		return err
	}
	_, _ = cell.Run(ctx, "qconf", "-au", sge.TestUser, q.Name) // fails if it is there already; else the next call says why
	_, err = cell.Run(ctx, "qconf", "-Aq", file)
	return err
}

// Remove also ends the job, wherever a kill left it.
func (q Queue) Remove(ctx context.Context) error {
	cell := sge.CellOf(q.Site)
	queues, err := cell.Run(ctx, "qconf", "-sql")
	if err != nil || !slices.Contains(strings.Fields(queues), q.Name) {
		return err
	}
	err = service.Await(ctx, time.Minute, func(ctx context.Context) error {
		state, err := cell.State(ctx)
		jobs := state.Waiting
		for _, host := range state.Hosts {
			jobs = append(jobs, host.Jobs...)
		}
		for _, job := range jobs {
			if job.Name == q.Name && job.Owner == sge.TestUser {
				_, _ = cell.Run(ctx, "qdel", "-f", strconv.Itoa(job.ID)) // it may just have ended
			}
		}
		if err == nil {
			_, err = cell.Run(ctx, "qconf", "-dq", q.Name)
		}
		return err
	})
	_, _ = cell.Run(ctx, "qconf", "-dul", q.Name) // harmless if it stays
	return err
}

// Run submits the script and waits for it.
func (q Queue) Run(ctx context.Context, script string, limit time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	said, err := sge.CellOf(q.Site).SubmitTest(ctx, script+"\n", "-sync", "y", "-N", q.Name, "-q", q.Name)
	if err == nil {
		return nil
	} else if ctx.Err() != nil {
		return fmt.Errorf("its job did not end within %s", limit)
	}
	return fmt.Errorf("its job failed (%w): %s", err, said)
}
