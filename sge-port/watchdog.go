package sge

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	gosync "sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"muster/internal/command"
	"muster/internal/service"
	"muster/internal/state"
)

// No time limit on a command can distinguish a hung qmaster from a busy one. But qping is answered by
// a thread that does none of the work, so a command runs on for as long as qping is answered.
const (
	// pingEvery is also the wait before the first ping, so a quick command costs none.
	pingEvery = 1500 * time.Millisecond
	// For stillHung after a silence, commands fail at once. After that, and until qmaster
	// is heard again, a ping gets only recheckLimit: no caller waits the whole limit twice.
	stillHung    = 3 * time.Second
	recheckLimit = 2 * time.Second
	// slowFailure is more than any refusal takes, and less than the minute after which qconf gives up.
	slowFailure = 30 * time.Second
)

var (
	errHung = service.Hung("qmaster")
	// lastSilence is when a ping last went unanswered, or nil if qmaster has been heard since. A process has one cell.
	lastSilence atomic.Pointer[time.Time]
	pings       singleflight.Group
)

func knownHung() bool {
	last := lastSilence.Load()
	return last != nil && time.Since(*last) < stillHung
}

// watch pings until done is closed, and says whether qmaster was found hung. A ping under way ends only with ctx.
func (c Cell) watch(ctx context.Context, done <-chan struct{}) (hung bool) {
	for !knownHung() {
		select {
		case <-done:
			return false
		case <-time.After(pingEvery):
			c.ping(ctx)
		}
	}
	return true
}

// runWatched ends the command if qmaster is found hung.
func (c Cell) runWatched(ctx context.Context, argv []string) (string, error) {
	if knownHung() {
		return "", errHung
	}
	ctx, cancel := context.WithCancelCause(ctx)
	var watching gosync.WaitGroup
	watching.Go(func() {
		if c.watch(ctx, ctx.Done()) {
			cancel(errHung)
		}
	})
	out, err := command.RunWith(ctx, c.environment(), argv...)
	if service.IsReset(err) { // as a hung qmaster's connections are on FreeBSD
		if c.ping(ctx); knownHung() {
			cancel(errHung)
		}
	}
	cancel(nil)
	watching.Wait()
	if err == nil {
		lastSilence.Store(nil)
	} else if errors.Is(context.Cause(ctx), errHung) {
		return "", errHung
	}
	return out, err
}

// LockDir is state.LockDir for a caller that will ask qmaster. The lock's holder may be waiting
// for a hung one, so it watches meanwhile: commands that queue up do not add their waits together.
func (c Cell) LockDir(ctx context.Context, dir string) (unlock func(), err error) {
	locked := make(chan struct{})
	var watching gosync.WaitGroup
	watching.Go(func() { c.watch(ctx, locked) })
	defer watching.Wait()
	defer close(locked)
	return state.LockDir(dir)
}

// ping notes silence and nothing else: a qmaster that is down fails the command itself.
func (c Cell) ping(ctx context.Context) {
	_, _, _ = pings.Do("", func() (any, error) {
		if knownHung() {
			return nil, nil
		}
		limit := service.SilenceLimit
		if lastSilence.Load() != nil {
			limit = recheckLimit
		}
		host, _ := os.ReadFile(filepath.Join(c.root, "default", "common", "act_qmaster"))
		port := cmp.Or(os.Getenv("SGE_QMASTER_PORT"), "6444")
		err := service.Ping(ctx, "qmaster", limit, c.environment(), "qping", "-info", strings.TrimSpace(string(host)), port, "qmaster", "1")
		if errors.Is(err, service.ErrHung) {
			lastSilence.Store(new(time.Now()))
		} else if ctx.Err() == nil {
			lastSilence.Store(nil)
		}
		return nil, nil
	})
}

// alive counts a qmaster as up if it takes a question and is too busy to answer, as while it reads
// a large spool: a restart would only make it begin again.
func (c Cell) alive(ctx context.Context) error {
	asked := time.Now()
	_, err := c.Run(ctx, "qconf", "-sm")
	if err != nil && !errors.Is(err, service.ErrHung) && ctx.Err() == nil && time.Since(asked) > slowFailure {
		return nil
	}
	return err
}
