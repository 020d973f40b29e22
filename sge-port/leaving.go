package sge

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"muster/internal/service"
	"muster/internal/state"
	"muster/racks"
)

// closingQuota keeps jobs off hosts during an apply. Unlike qmod -d, it leaves the admin's drains as they are.
const closingQuota = "muster_closed"

// endLimit is how long a node has to confirm that a job has ended.
const endLimit = 10 * time.Second

// closedFile exists while the quota may, so that the apply after a killed one removes it.
func closedFile(site *racks.Site) string { return site.State.Pending("scheduler.reopen") }

// CloseHosts lets no job start on the hosts until ReopenHosts. The caller holds the lock on the state directory.
func CloseHosts(ctx context.Context, site *racks.Site, hosts []string) error {
	if err := ReopenHosts(ctx, site); err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(closedFile(site)), 0o755), state.ReplaceFile(closedFile(site), nil, 0o644)); err != nil {
		return err
	}
	quota := "{\nname " + closingQuota + "\ndescription \"muster apply is changing these nodes\"\nenabled TRUE\n"
	for line := range slices.Chunk(hosts, 50) {
		quota += "limit hosts " + strings.Join(line, ",") + " to slots=0\n"
	}
	return CellOf(site).send(ctx, []upload{{"-Arqs", closingQuota, quota + "}\n"}})
}

// ReopenHosts undoes CloseHosts, if there is anything to undo.
func ReopenHosts(ctx context.Context, site *racks.Site) error {
	if _, err := os.Stat(closedFile(site)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	cell := CellOf(site)
	quotas, err := cell.list(ctx, "-srqsl")
	if err == nil && slices.Contains(quotas, closingQuota) {
		_, err = cell.Run(ctx, "qconf", "-drqs", closingQuota)
	}
	if err != nil {
		return fmt.Errorf("the quota %s may still keep jobs off some nodes; the next apply removes it: %w", closingQuota, err)
	}
	return os.Remove(closedFile(site))
}

// ManagedHosts lists the hosts that muster has put into the scheduler and not yet taken out.
func ManagedHosts(site *racks.Site) ([]string, error) {
	l, err := readManagedObjects(site)
	if err != nil {
		return nil, err
	}
	return racks.SortedKeys(l.Hosts), nil
}

// Spec names a job, or one task of an array, as qdel takes it.
func (j Job) Spec() string {
	if _, err := strconv.Atoi(j.Task); err == nil {
		return fmt.Sprintf("%d.%s", j.ID, j.Task)
	}
	return strconv.Itoa(j.ID)
}

// Jobs lists every job, waiting or running. A parallel job is there once for each of its queues.
func (s State) Jobs() []Job {
	jobs := slices.Clone(s.Waiting)
	for _, name := range racks.SortedKeys(s.Hosts) {
		jobs = append(jobs, s.Hosts[name].Jobs...)
	}
	return jobs
}

// EndJobs deletes the jobs with these specs, and returns when the scheduler no longer lists them.
func (c Cell) EndJobs(ctx context.Context, specs map[string]bool) error {
	left := racks.SortedKeys(specs)
	ended := func(ctx context.Context) error {
		state, err := c.State(ctx)
		if err != nil {
			return err
		}
		still := map[string]bool{}
		for _, job := range state.Jobs() {
			if specs[job.Spec()] {
				still[job.Spec()] = true
			}
		}
		if left = racks.SortedKeys(still); len(left) > 0 {
			return fmt.Errorf("qdel did not end the jobs %s", strings.Join(left, ", "))
		}
		return nil
	}
	var err error
	// Only -f ends a job whose node is dead, but it does not wait for the node's record of the job.
	for _, qdel := range [][]string{{"qdel"}, {"qdel", "-f"}} {
		for batch := range slices.Chunk(left, batchSize) {
			_, _ = c.Run(ctx, slices.Concat(qdel, batch)...) // it fails if a job has just ended by itself
		}
		if err = service.Await(ctx, endLimit, ended); err == nil {
			break
		}
	}
	return err
}
