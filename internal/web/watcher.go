package web

import (
	"context"
	"sync"
	"time"

	"muster/racks"
)

const (
	// restAfter without a request, the Watcher leaves the cluster alone until the next one.
	restAfter = 5 * time.Minute
	// wakeLimit is how long that request waits for a new snapshot before it takes the old one.
	wakeLimit = 3 * time.Second
	// lateAfter is how far past its time a snapshot may be before pages warn of its age.
	lateAfter = 30 * time.Second
)

// Watcher keeps a recent Snapshot.
type Watcher struct {
	take     func(context.Context) *Snapshot
	interval time.Duration
	wake     chan struct{}

	mutex    sync.Mutex
	latest   *Snapshot
	replaced chan struct{} // closed when latest is
	asked    time.Time
	resting  bool
}

// Watch takes a snapshot of the site, and then one after each interval until ctx ends.
// It loads the site's files afresh each time, and keeps the last good ones while they are broken.
// While checkProbe fails, the cluster is not asked.
func Watch(ctx context.Context, site *racks.Site, interval time.Duration, checkProbe func(*racks.Site) error) *Watcher {
	kept := &caches{}
	return watch(ctx, interval, func(ctx context.Context) *Snapshot {
		fresh, err := racks.Load(site.Dir)
		if err == nil {
			site = fresh
		}
		var readings Readings
		if why := checkProbe(site); why != nil {
			readings = readUnprobed(site, why)
		} else {
			readings = Read(ctx, site)
		}
		if err != nil {
			readings.SiteErr = err
		}
		readings.caches = kept
		return readings.Snapshot()
	})
}

func watch(ctx context.Context, interval time.Duration, take func(context.Context) *Snapshot) *Watcher {
	w := &Watcher{take: take, interval: interval, wake: make(chan struct{}, 1), replaced: make(chan struct{}), asked: time.Now()}
	go w.run(ctx, w.refresh(ctx))
	return w
}

func (w *Watcher) run(ctx context.Context, pause time.Duration) {
	for next := time.After(pause); ; {
		select {
		case <-ctx.Done():
			return
		case <-next:
			if w.rest() {
				continue
			}
		case <-w.wake:
		}
		next = time.After(w.refresh(ctx))
	}
}

// refresh gives the pause before the next, which keeps a large cluster's head free half of the time.
func (w *Watcher) refresh(ctx context.Context) time.Duration {
	start := time.Now()
	snapshot := w.take(ctx)
	took := time.Since(start)
	pause := max(w.interval, took)
	snapshot.due = time.Now().Add(pause + took + lateAfter)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	close(w.replaced)
	w.latest, w.replaced, w.resting = snapshot, make(chan struct{}), false
	select {
	case <-w.wake: // from a request that this snapshot answers
	default:
	}
	return pause
}

func (w *Watcher) rest() bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.resting = time.Since(w.asked) > restAfter
	return w.resting
}

// Latest gives the newest snapshot.
func (w *Watcher) Latest() *Snapshot {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.asked = time.Now()
	if w.resting {
		select {
		case w.wake <- struct{}{}:
		default:
		}
		replaced := w.replaced
		w.mutex.Unlock()
		select {
		case <-replaced:
		case <-time.After(wakeLimit):
		}
		w.mutex.Lock()
	}
	return w.latest
}
