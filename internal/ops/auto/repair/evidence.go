package repair

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"muster/internal/platform"
	"muster/internal/state"
	"muster/racks"
	"muster/services/console"
)

const (
	// A kernel's panic with its trace is shorter.
	keptLines, keptBytes = 60, 32 << 10
	keptFor              = 365 * 24 * time.Hour
)

// keepEvidence copies the end of the node's console and log, which the next boot would bury, and gives the copy's name.
func keepEvidence(site *racks.Site, node *racks.Node, now time.Time) (string, error) {
	dir := site.State.Evidence()
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	old, err := os.ReadDir(dir)
	for _, file := range old {
		if info, fault := file.Info(); fault == nil && now.Sub(info.ModTime()) > keptFor {
			err = errors.Join(err, os.Remove(filepath.Join(dir, file.Name())))
		}
	}
	var text []byte
	for _, log := range []string{console.LogFile(site, node), filepath.Join(platform.NodeLogs, node.Name+".log")} {
		lines, fault := lastLines(log)
		if fault != nil {
			lines = fault.Error()
		}
		text = fmt.Appendf(text, "== %s\n%s\n", log, lines)
	}
	name := node.Name + "-" + now.UTC().Format("20060102T150405.000Z")
	if fault := state.ReplaceFile(filepath.Join(dir, name), text, 0o600); fault != nil {
		return "", fault
	}
	return name, err
}

func lastLines(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	_, _ = file.Seek(-keptBytes, io.SeekEnd) // a shorter file is read from its start
	text, err := io.ReadAll(io.LimitReader(file, keptBytes))
	lines := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	return strings.Join(lines[max(0, len(lines)-keptLines):], "\n"), err
}
