// Package fanout runs a command on many nodes at once, over SSH connections
// made inside the process.
package fanout

import (
	"cmp"
	"context"
	"io"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// Defaults for the fields of Options that are left zero.
const (
	DefaultFanout         = 64
	DefaultConnectTimeout = 10 * time.Second
)

// reservedFiles is how many descriptors are left for everything but connections.
const reservedFiles = 16

// A Target is a node to reach. Its host key may be listed under either field.
type Target struct {
	Name    string
	Address string // an IP address or host name; Name if empty
}

// Options says how to reach the nodes.
type Options struct {
	User            string   // root if empty
	KeyFiles        []string // tried in order, before the keys of ssh-agent
	NoAgent         bool     // try only KeyFiles
	KnownHostsFiles []string // a node that none of them lists is refused
	Port            int      // 22 if zero
	Fanout          int      // the most nodes in progress at once
	ConnectTimeout  time.Duration
	CommandTimeout  time.Duration // counted from login; no limit if zero
	Done            func(Result)  // if set, called as each node ends, from many goroutines
}

// A Sink takes the nodes' output.
type Sink interface {
	// Open is called, from many goroutines, once for each node that starts the
	// command. Both writers are closed at its end; an error from one ends the run.
	Open(node string) (stdout, stderr io.WriteCloser)
}

// Run runs command in the login shell of each target and returns a Result for
// each, in order. Cancelling ctx stops the commands in progress.
//
// An error is a fault on this side, never a node's: either a key or known_hosts
// file is unusable, and there are no results, or the sink failed.
func Run(ctx context.Context, targets []Target, command string, options Options, sink Sink) ([]Result, error) {
	return job{command: command, sink: sink}.runAll(ctx, targets, options)
}

// A job is what every node is asked to do.
type job struct {
	command string
	input   func(io.Writer) error // writes the command's standard input; nil for none
	sink    Sink
}

func (j job) runAll(ctx context.Context, targets []Target, options Options) ([]Result, error) {
	dialer, err := newDialer(options)
	if err != nil {
		return nil, err
	}
	defer dialer.close()

	// Workers are kept, since a fresh goroutine grows its stack again for each handshake.
	queue := make(chan int, len(targets))
	for i := range targets {
		queue <- i
	}
	close(queue)
	results := make([]Result, len(targets))
	workers, ctx := errgroup.WithContext(ctx)
	for i, target := range targets {
		results[i] = Result{Node: target.Name, Status: NotStarted, ExitCode: -1}
	}
	for range min(len(targets), width(options.Fanout)) {
		workers.Go(func() error {
			for i := range queue {
				if ctx.Err() != nil {
					break
				}
				start := time.Now()
				err := j.run(ctx, dialer, targets[i], &results[i])
				results[i].Elapsed = time.Since(start)
				if err != nil {
					return err
				}
				if options.Done != nil {
					options.Done(results[i])
				}
			}
			return nil
		})
	}
	err = workers.Wait()
	return results, err
}

// width lowers the fan-out to what the open-file limit allows.
func width(fanout int) int {
	fanout = cmp.Or(max(fanout, 0), DefaultFanout)
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil && uint64(limit.Cur) < uint64(fanout)+reservedFiles {
		return max(1, int(limit.Cur)-reservedFiles)
	}
	return fanout
}
