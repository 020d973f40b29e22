package sge

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"muster/internal/service"
)

// deliveryLimit is how long PauseScheduler waits for jobs that are on their way. One for a dead node never arrives.
const deliveryLimit = 10 * time.Second

// startAtEnd starts the scheduler once its input ends, as it also does if muster is killed. munged may be restarting then.
const startAtEnd = `cat; for try in 1 2 3 4 5 6 7 8 9 10; do qconf -at scheduler && exit; sleep 2; done; exit 1`

// PauseScheduler keeps jobs from being sent to nodes until resume, for a caller that will stop their execds:
// qmaster waits five minutes before it sends again a job that an execd did not take.
// A scheduler that someone else has stopped stays so.
func (c Cell) PauseScheduler(ctx context.Context, head string) (resume func() error, err error) {
	if err := c.CheckScheduling(ctx, head); errors.Is(err, ErrNoScheduler) {
		return func() error { return nil }, nil
	} else if err != nil {
		return nil, err
	}
	starter := exec.Command("sh", "-c", startAtEnd)
	starter.Env, starter.SysProcAttr = append(os.Environ(), c.environment()...), &syscall.SysProcAttr{Setsid: true}
	input, err := starter.StdinPipe()
	if err == nil {
		err = starter.Start()
	}
	if err != nil {
		return nil, err
	}
	resume = func() error {
		if err := errors.Join(input.Close(), starter.Wait()); err != nil {
			return fmt.Errorf("%w; run `qconf -at scheduler`", ErrNoScheduler)
		}
		return nil
	}
	if _, err := c.Run(ctx, "qconf", "-kt", "scheduler"); err != nil {
		return nil, errors.Join(err, resume())
	}
	_ = service.Await(ctx, deliveryLimit, func(ctx context.Context) error { return c.checkDelivered(ctx, head) })
	return resume, nil
}

func (c Cell) checkDelivered(ctx context.Context, head string) error {
	if !errors.Is(c.CheckScheduling(ctx, head), ErrNoScheduler) {
		return errors.New("the scheduler has not stopped")
	}
	state, err := c.State(ctx)
	for _, host := range state.Hosts {
		for _, job := range host.Jobs {
			if strings.Contains(job.State, "t") {
				return fmt.Errorf("job %d is on its way", job.ID)
			}
		}
	}
	return err
}
