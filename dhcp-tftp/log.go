package dhcptftp

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"
)

// readLog gives read dnsmasq's log, from the start of its last rotated copy.
func readLog(read func(io.Reader) error) error {
	var logs []io.Reader
	// logrotate and newsyslog give the last log different names.
	for _, path := range []string{LogFile + ".1", LogFile + ".0", LogFile} {
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) && path != LogFile {
			continue
		} else if err != nil {
			return fmt.Errorf("dnsmasq's log, which only root reads and `muster apply` starts: %w", err)
		}
		defer func() { _ = file.Close() }()
		logs = append(logs, file)
	}
	return read(io.MultiReader(logs...))
}

// parseLogTime reads the time with which a line starts.
func parseLogTime(line string, now time.Time) (at time.Time, ok bool) {
	stamp, err := time.Parse(time.Stamp, line[:min(len(line), len(time.Stamp))])
	// The log has no years, so a date ahead of today is last year's.
	for year := now.Year(); at.IsZero() || at.Sub(now) > 24*time.Hour; year-- {
		at = time.Date(year, stamp.Month(), stamp.Day(), stamp.Hour(), stamp.Minute(), stamp.Second(), 0, now.Location())
	}
	return at, err == nil
}
