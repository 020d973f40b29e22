package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"muster/internal/fanout"
)

// nodeWork is fanout.Run or fanout.Copy, with its own arguments bound.
type nodeWork func(context.Context, []fanout.Target, fanout.Options, fanout.Sink) ([]fanout.Result, error)

// fanOut does work on the sets' nodes, prints their output as the flags ask, and names those that did not succeed.
func (f *sshFlags) fanOut(ctx context.Context, sets []string, work nodeWork) error {
	targets, options, err := f.resolve(sets)
	if err != nil {
		return err
	}
	// The first signal stops the nodes' commands and reports; a second ends muster.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)

	recorded := f.gather || f.asJSON
	var stdout, stderr io.Writer = os.Stdout, os.Stderr
	stopProgress := func() {}
	if columns, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && os.Getenv("TERM") != "dumb" && (recorded || !stdoutIsPipe()) {
		progress := fanout.StartProgress(os.Stderr, cmp.Or(columns, 80), targets)
		options.Done, stopProgress = progress.Done, progress.Stop
		stdout, stderr = progress.Above(stdout), progress.Above(stderr)
	}

	var recorder fanout.Recorder
	defer recorder.Close()
	var sink fanout.Sink = &recorder
	if !recorded {
		lines := fanout.NewLines(stdout, stderr)
		defer lines.Close()
		sink = lines
	}
	results, err := work(ctx, targets, options, sink)
	stopProgress()
	switch {
	case err != nil:
	case f.asJSON:
		err = recorder.WriteJSON(os.Stdout, results)
	case f.gather:
		err = recorder.WriteGrouped(os.Stdout, os.Stderr)
	}

	summary := fanout.Summary(results)
	for _, line := range summary {
		note("muster: %s", line)
	}
	if errors.Is(err, context.Canceled) {
		return errors.New("interrupted before any node was reached")
	}
	if err == nil && len(summary) > 0 {
		return exitStatus(exitFailed)
	}
	return err
}

// stdoutIsPipe says whether another program may be printing on the terminal, over a progress line.
func stdoutIsPipe() bool {
	info, err := os.Stdout.Stat()
	return err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0
}
