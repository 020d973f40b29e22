package web

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"
)

const (
	// An answer is kept for keepFactor times as long as it took to read, and at least leastKeep.
	keepFactor = 20
	leastKeep  = 5 * time.Second
	maxAnswers = 256
	// After a first readBurst of work, a cache reads for one part in readShare of the time.
	readBurst = 15 * time.Second
	readShare = 4
	// A request waits staleWait for a new answer if there is an old one, and otherwise firstWait.
	staleWait = 2 * time.Second
	firstWait = 10 * time.Second
)

var errBusy = refuse(http.StatusServiceUnavailable, "The scheduler's records are being read. Try again in a few seconds; an open page does that by itself.")

// cache keeps answers that are costly to read. Visitors choose the keys, so it bounds their
// number, reads one at a time, and rests between readings. Its zero value is ready for use.
type cache[K comparable, V any] struct {
	mutex   sync.Mutex
	answers map[K]cached[V]
	reading chan struct{} // closed when the reading under way ends
	rested  time.Time     // when the readings so far will have had their rest
}

type cached[V any] struct {
	value   V
	err     error
	expires time.Time
}

// get gives an old answer, or else errBusy, if it cannot have a new one in time.
func (c *cache[K, V]) get(key K, read func(context.Context) (V, error)) (V, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	asked, patience := time.Now(), firstWait
	if _, has := c.answers[key]; has {
		patience = staleWait
	}
	for timeout := time.After(patience); !asked.Before(c.answers[key].expires); {
		if c.reading == nil {
			if time.Until(c.rested) > readShare*readBurst {
				break
			}
			c.reading = make(chan struct{})
			go c.renew(key, read)
		}
		if !c.awaitReading(timeout) {
			break
		}
	}
	if answer, has := c.answers[key]; has {
		return answer.value, answer.err
	}
	return *new(V), errBusy
}

func (c *cache[K, V]) awaitReading(timeout <-chan time.Time) bool {
	reading := c.reading
	c.mutex.Unlock()
	defer c.mutex.Lock()
	select {
	case <-reading:
		return true
	case <-timeout:
		return false
	}
}

func (c *cache[K, V]) renew(key K, read func(context.Context) (V, error)) {
	start := time.Now()
	answer := readInTime(read)
	took := time.Since(start)
	// A failure may be brief, and the rest bounds how often it is tried again.
	if answer.expires = time.Now().Add(leastKeep); answer.err == nil {
		answer.expires = time.Now().Add(max(leastKeep, keepFactor*took))
	}

	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.answers == nil {
		c.answers = map[K]cached[V]{}
	}
	for other := range c.answers { // in random order
		if len(c.answers) < maxAnswers {
			break
		}
		delete(c.answers, other)
	}
	close(c.reading)
	c.answers[key], c.reading = answer, nil
	c.rested = start.Add(max(c.rested.Sub(start), 0) + readShare*took)
}

// readLimit lets a reading that is stuck on a dead NFS server give way to the next.
const readLimit = 2 * time.Minute

// readInTime also catches a panic, which outside a request would end the server.
func readInTime[V any](read func(context.Context) (V, error)) cached[V] {
	ctx, cancel := context.WithTimeout(context.Background(), readLimit)
	defer cancel()
	done := make(chan cached[V], 1)
	go func() {
		var answer cached[V]
		defer func() {
			if cause := recover(); cause != nil {
				answer.err = fmt.Errorf("the scheduler's records cannot be read: %v", cause)
			}
			done <- answer
		}()
		answer.value, answer.err = read(ctx)
	}()
	select {
	case answer := <-done:
		return answer
	case <-ctx.Done():
		return cached[V]{err: refuse(http.StatusServiceUnavailable, "the scheduler's records were not read within %s", readLimit)}
	}
}
