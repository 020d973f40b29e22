package web

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// slowReading counts its calls, and gives the count. It runs on synctest's clock.
func slowReading(count *atomic.Int64, length time.Duration) func(context.Context) (int64, error) {
	return func(context.Context) (int64, error) {
		time.Sleep(length)
		return count.Add(1), nil
	}
}

func TestACrowdSharesOneReading(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c cache[int, int64]
		var count atomic.Int64
		read := slowReading(&count, 3*time.Second)
		var crowd sync.WaitGroup
		for i := range 60 {
			crowd.Go(func() {
				time.Sleep(time.Duration(i) * time.Second)
				if got, err := c.get(0, read); got != 1 || err != nil {
					t.Errorf("visitor %d got reading %d, %v", i, got, err)
				}
			})
		}
		crowd.Wait()
		time.Sleep(time.Minute)
		asked := time.Now()
		if got, _ := c.get(0, read); got != 1 || time.Since(asked) != staleWait {
			t.Errorf("while it is read again, a visitor got reading %d after %s", got, time.Since(asked))
		}
		if got, _ := c.get(0, read); got != 2 {
			t.Errorf("then reading %d", got)
		}
	})
}

func TestVisitorsCannotKeepACacheReading(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c cache[int64, int64]
		var count, keys, refused atomic.Int64
		var crowd sync.WaitGroup
		end := time.Now().Add(time.Hour)
		for range 5 {
			crowd.Go(func() {
				for ; time.Now().Before(end); time.Sleep(time.Second) {
					if _, err := c.get(keys.Add(1), slowReading(&count, time.Second)); errors.Is(err, errBusy) {
						refused.Add(1)
					}
				}
			})
		}
		crowd.Wait()
		time.Sleep(2 * time.Minute)
		if seconds := count.Load(); seconds < 900 || seconds > 920 || refused.Load() == 0 || len(c.answers) > maxAnswers {
			t.Errorf("it read for %d s of an hour, refused %d requests, and keeps %d answers", seconds, refused.Load(), len(c.answers))
		}
		if _, err := c.get(0, slowReading(&count, time.Second)); err != nil {
			t.Errorf("after the crowd has gone: %v", err)
		}
	})
}

func TestACacheOutlivesABadReading(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c cache[int, int64]
		if _, err := c.get(1, func(context.Context) (int64, error) { panic("a bug") }); err == nil || !strings.Contains(err.Error(), "a bug") {
			t.Errorf("a panic gives %v", err)
		}
		stuck, asked := make(chan int64), time.Now()
		defer close(stuck)
		if _, err := c.get(2, func(context.Context) (int64, error) { return <-stuck, nil }); !errors.Is(err, errBusy) || time.Since(asked) != firstWait {
			t.Errorf("a stuck reading gives %v after %s", err, time.Since(asked))
		}
		time.Sleep(readShare * readLimit)
		if got, err := c.get(2, slowReading(new(atomic.Int64), time.Second)); got != 1 {
			t.Errorf("the next gives %d, %v", got, err)
		}
	})
}
