package sge

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"muster/internal/state"
)

// changesCell says whether a command may change the scheduler's hosts, queues or settings.
func changesCell(argv []string) bool {
	return argv[0] == "qmod" || (argv[0] == "qconf" && len(argv) > 1 && !strings.HasPrefix(argv[1], "-s"))
}

// syncSpool makes what qmaster has just written outlast a power cut, which qmaster does not. Otherwise STATE could
// outlive the change that it records: a drain would be lost, or a removed host come back and pass for the admin's.
func (c Cell) syncSpool(since time.Time) (err error) {
	for _, dir := range c.spool {
		// A file's time may be rounded down.
		err = errors.Join(err, state.SyncTree(dir, since.Add(-time.Second), "jobs", "job_scripts", "zombies", "execd"))
	}
	if err != nil {
		return fmt.Errorf("syncing the scheduler's spool: %w", err)
	}
	return nil
}
