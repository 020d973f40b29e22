package sge

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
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
	if busy := duration(thread[1]); busy > maxRun+duration(interval) {
		return fmt.Errorf("%w: it has not finished a run for %s", ErrSchedulerStuck, busy)
	}
	return nil
}

// duration reads seconds, H:M:S, or D:H:M:S.
func duration(text string) (total time.Duration) {
	parts := strings.Split(text, ":")
	for i, unit := range []time.Duration{time.Second, time.Minute, time.Hour, 24 * time.Hour}[:min(len(parts), 4)] {
		number, _ := strconv.Atoi(parts[len(parts)-1-i])
		total += time.Duration(number) * unit
	}
	return total
}

// clock writes H:MM:SS.
func clock(length time.Duration) string {
	seconds := int(length.Seconds())
	return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
}
