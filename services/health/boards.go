package health

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"muster/internal/service"
	"muster/racks"
)

// noteBoards takes a new MAC under an old name for a board swap. It runs
// at each apply, so it sees an edit by hand as well as `node set`.
func noteBoards(site *racks.Site, report func(string)) error {
	dir := recordPath(site, "")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if site.Services.Nagios {
		if err := service.GiveTo("nagios", dir); err != nil {
			return err
		}
	}
	return Edit(site, func(records Records, now time.Time) {
		records.noteSwaps(site, now, report)
		for key, record := range records {
			if strings.Contains(key, ":") && len(record.Events) == 0 && record.MemoryMiB == 0 {
				delete(records, key)
			}
		}
	})
}

func (r Records) noteSwaps(site *racks.Site, now time.Time, report func(string)) {
	for _, node := range site.Nodes {
		record := r.Of(node, now)
		if !node.HasMAC(record.MAC) {
			record.Add(now, Swap, fmt.Sprintf("board %s replaces %s", node.MAC, record.MAC))
			report("note the new board of " + node.Name)
		}
		record.MAC = node.MAC.String()
	}
}

// Follow files the records under their machines' present names and MACs.
func Follow(site *racks.Site, report func(string)) error {
	if _, err := os.Stat(site.State.HealthRecords().Path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return Edit(site, func(records Records, now time.Time) { records.noteSwaps(site, now, report) })
}
