package command

import (
	"os"
	"strings"
	"testing"
	"time"
)

func TestCaptureKeepsWhatALateReaderMissed(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	// No goroutine has read, as when a busy machine gives it no turn before the deadline.
	late := &capture{reader: reader, writer: writer, done: make(chan struct{})}
	close(late.done)
	if _, err := writer.WriteString("all.q\n"); err != nil {
		t.Fatal(err)
	}
	if got := late.finish(time.Now()); got != "all.q\n" {
		t.Errorf("got %q", got)
	}
}

func TestRunDoesNotWaitForADaemon(t *testing.T) {
	// The child keeps the output open until the test removes its directory.
	out, err := Run(t.Context(), "sh", "-c", `while [ -d "$0" ]; do sleep 1; done & yes | head -n 100000`, t.TempDir())
	if err != nil || out != strings.Repeat("y\n", 100000) {
		t.Errorf("got %d bytes, %v", len(out), err)
	}
}
