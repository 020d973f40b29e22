package upgrade

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"muster/internal/service"
	"muster/racks"
	sge "muster/sge-port"
)

// The canary stays drained while its job runs, in a queue that no user's job can enter,
// so that only muster's job is ever risked on an untried image.
const (
	canaryQueue = "muster-canary" // and the access list of that queue
	canaryUser  = "nobody"        // the scheduler refuses root's jobs
)

// DefaultJob is the canary's job: it must be able to write where jobs do.
const DefaultJob = `uname -a >"$TMPDIR/canary"`

// makeCanaryQueue copies muster's queue, so that the job starts as a user's would.
func makeCanaryQueue(ctx context.Context, site *racks.Site, node string) error {
	cell := sge.CellOf(site)
	dump, err := cell.Run(ctx, "qconf", "-sq", sge.Queue)
	if err != nil {
		return err
	}
	own := map[string]string{
		"qname": canaryQueue, "hostlist": node, "user_lists": canaryQueue, "xuser_lists": "NONE", "projects": "NONE", "slots": "1",
		"pe_list": "NONE", "load_thresholds": "NONE", "calendar": "NONE", "subordinate_list": "NONE", "initial_state": "default",
	}
	var queue strings.Builder
	for line := range strings.Lines(dump) {
		if name, _, _ := strings.Cut(line, " "); own[name] != "" {
			line = name + " " + own[name] + "\n"
		}
		queue.WriteString(line)
	}
	file := site.State.Upgrade(canaryQueue)
	defer func() { _ = os.Remove(file) }()
	if err := os.WriteFile(file, []byte(queue.String()), 0o644); err != nil {
		return err
	}
	_, _ = cell.Run(ctx, "qconf", "-au", canaryUser, canaryQueue) // fails if it is there already; else the next call says why
	_, err = cell.Run(ctx, "qconf", "-Aq", file)
	return err
}

// removeCanaryQueue also ends the job, wherever a kill left it.
func removeCanaryQueue(ctx context.Context, site *racks.Site) error {
	cell := sge.CellOf(site)
	queues, err := cell.Run(ctx, "qconf", "-sql")
	if err != nil || !slices.Contains(strings.Fields(queues), canaryQueue) {
		return err
	}
	err = service.Await(ctx, time.Minute, func(ctx context.Context) error {
		state, err := cell.State(ctx)
		jobs := state.Waiting
		for _, host := range state.Hosts {
			jobs = append(jobs, host.Jobs...)
		}
		for _, job := range jobs {
			if job.Name == canaryQueue && job.Owner == canaryUser {
				_, _ = cell.Run(ctx, "qdel", "-f", strconv.Itoa(job.ID)) // it may just have ended
			}
		}
		if err == nil {
			_, err = cell.Run(ctx, "qconf", "-dq", canaryQueue)
		}
		return err
	})
	_, _ = cell.Run(ctx, "qconf", "-dul", canaryQueue) // harmless if it stays
	return err
}

func runCanaryJob(ctx context.Context, site *racks.Site, script string, limit time.Duration) error {
	account, err := user.Lookup(canaryUser)
	if err != nil {
		return err
	}
	uid, _ := strconv.ParseUint(account.Uid, 10, 32)
	gid, _ := strconv.ParseUint(account.Gid, 10, 32)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	qsub := exec.CommandContext(ctx, "qsub", "-sync", "y", "-N", canaryQueue, "-q", canaryQueue, "-S", "/bin/sh", "-wd", "/", "-o", "/dev/null", "-j", "y")
	qsub.Stdin, qsub.Dir = strings.NewReader(script+"\n"), "/"
	qsub.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=/", "SGE_ROOT=" + site.Platform.SGERoot, "SGE_CELL=default"}
	qsub.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
	said, err := qsub.CombinedOutput()
	if err == nil {
		return nil
	} else if ctx.Err() != nil {
		return fmt.Errorf("its job did not end within %s", limit)
	}
	return fmt.Errorf("its job failed (%w): %s", err, strings.Join(strings.Fields(string(said)), " "))
}
