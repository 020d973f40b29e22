package sge

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"muster/sge-port/units"
)

// maxRun is how long one run of the scheduler may take. A run takes seconds on the largest site.
const maxRun = time.Minute

// ErrNoScheduler and ErrSchedulerStuck are the ways in which a qmaster that answers starts no job.
var (
	ErrNoScheduler    = errors.New("qmaster runs without its scheduler, so no job starts")
	ErrSchedulerStuck = errors.New("the scheduler is stuck, so no job starts")
)

// schedulerThread is qping's report of the seconds since that thread last waited for work.
var schedulerThread = regexp.MustCompile(`scheduler[0-9]+: [A-Z] \(([0-9]+)`)

// CheckScheduling fails unless the scheduler of the qmaster on head keeps finishing its runs. Any user may ask.
func (c Cell) CheckScheduling(ctx context.Context, head string) error {
	dump, err := c.Run(ctx, "qconf", "-ssconf")
	if err != nil {
		return err
	}
	threads, err := c.Run(ctx, "qping", "-info", head, "6444", "qmaster", "1")
	if err != nil {
		return err
	}
	return checkSchedulerThread(threads, parseObject(dump).get("schedule_interval"))
}

// StartScheduler starts the scheduler of a qmaster that runs without one.
func (c Cell) StartScheduler(ctx context.Context) error {
	_, err := c.Run(ctx, "qconf", "-at", "scheduler")
	return err
}

func checkSchedulerThread(threads, interval string) error {
	thread := schedulerThread.FindStringSubmatch(threads)
	if thread == nil {
		return ErrNoScheduler
	}
	if busy := units.Duration(thread[1]); busy > maxRun+units.Duration(interval) {
		return fmt.Errorf("%w: it has not finished a run for %s", ErrSchedulerStuck, busy)
	}
	return nil
}
