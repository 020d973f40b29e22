package web

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// slowSource takes so long over each snapshot, on synctest's clock.
type slowSource struct{ delay, taken atomic.Int64 }

func (s *slowSource) take(ctx context.Context) *Snapshot {
	s.taken.Add(1)
	snapshot := &Snapshot{Taken: time.Now()}
	select {
	case <-time.After(time.Duration(s.delay.Load())):
	case <-ctx.Done():
	}
	return snapshot
}

func TestRequestsDoNotProbe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := &slowSource{}
		watcher := watch(t.Context(), 15*time.Second, source.take)
		for range 1000 {
			time.Sleep(50 * time.Millisecond)
			watcher.Latest()
		}
		if taken := source.taken.Load(); taken != 4 {
			t.Errorf("%d snapshots in 50 s, want 4", taken)
		}
	})
}

func TestWatcherRestsUntilAsked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := &slowSource{}
		watcher := watch(t.Context(), 15*time.Second, source.take)
		for range 2 {
			time.Sleep(restAfter + time.Minute)
			before := source.taken.Load()
			time.Sleep(day)
			if more := source.taken.Load() - before; more != 0 {
				t.Fatalf("%d snapshots while nobody looked", more)
			}
			if age := time.Since(watcher.Latest().Taken); age != 0 {
				t.Fatalf("the first visitor got a snapshot %s old", age)
			}
		}
	})
}

func TestHungSourceHoldsNoRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := &slowSource{}
		watcher := watch(t.Context(), 15*time.Second, source.take)
		source.delay.Store(int64(time.Hour))
		time.Sleep(2 * time.Minute)
		asked := time.Now()
		if late := asked.After(watcher.Latest().due); !late || time.Since(asked) != 0 {
			t.Errorf("late: %v, after a wait of %s", late, time.Since(asked))
		}
		time.Sleep(day)
		asked = time.Now()
		watcher.Latest()
		if time.Since(asked) != wakeLimit {
			t.Errorf("after a rest, a request waited %s", time.Since(asked))
		}
	})
}
