package lab

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"
)

func TestDownEndsALabOfTheFirstRelease(t *testing.T) {
	l, first := Lab{Dir: t.TempDir()}, exec.CommandContext(t.Context(), "sleep", "600")
	if err := first.Start(); err != nil {
		t.Fatal(err)
	}
	pid := first.Process.Pid
	record := fmt.Appendln(nil, pid, processStart(pid))
	if err := errors.Join(os.WriteFile(l.path(marker), nil, 0o644), os.WriteFile(l.path("room.pid"), record, 0o644), l.Down(t.Context())); err != nil {
		t.Fatal(err)
	}
	if processStart(pid) != "" {
		t.Fatal("the lab's first process still runs")
	}
	_ = first.Wait() // it reports the kill
}
