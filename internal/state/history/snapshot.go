package history

import (
	"golang.org/x/sync/errgroup"

	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"muster/internal/state"
	"muster/racks"
)

// The snapshots in the private directory. A change is written to next before the site is saved, and renamed to last
// once it is on record. So after a kill, next is the entry that is missing if the site has its text, and void if not.
const (
	lastSnapshot = "last"
	nextSnapshot = "next"
)

// snapshot is the site after a change. Its file is a line of JSON and then the two texts, which need no encoding that way.
type snapshot struct {
	Format        int               `json:"state_format"`
	Dir           string            `json:"dir"`   // of the site
	Entry         Entry             `json:"entry"` // without a summary; its number is 0 before the first change
	Run           string            `json:"run"`   // of the process that made the change
	Saves         int               `json:"saves"` // how often that process has saved the site under this entry
	Overlays      map[string]string `json:"overlays"`
	SettingsBytes int               `json:"settings_bytes"`
	NodesBytes    int               `json:"nodes_bytes"`

	text    racks.Text
	syncing *errgroup.Group // nil for one that was read
}

// readSnapshot gives nil for one that is missing or damaged: the record then has a gap, and goes on.
func readSnapshot(site *racks.Site, name string) (*snapshot, error) {
	file, err := os.Open(site.State.Undo(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var data strings.Builder // which gives a string with no copy
	data.Grow(len(site.SavedText().Settings) + len(site.SavedText().Nodes) + 4096)
	if _, err := io.Copy(&data, file); err != nil {
		return nil, err
	}
	var s snapshot
	header, texts, _ := strings.Cut(data.String(), "\n")
	err = json.Unmarshal([]byte(header), &s)
	if s.Format > state.Format {
		return nil, fmt.Errorf("%s %w", site.State.Undo(name), state.ErrNewer)
	} else if err != nil || s.Format < 1 || min(s.SettingsBytes, s.NodesBytes) < 0 || s.SettingsBytes+s.NodesBytes != len(texts) {
		return nil, nil
	}
	s.text = racks.Text{Settings: texts[:s.SettingsBytes], Nodes: texts[s.SettingsBytes:]}
	return &s, nil
}

// isOfAnother says whether the site is a copy that shares STATE, through head.state, with the site on record.
func (s *snapshot) isOfAnother(site *racks.Site) bool {
	if s == nil || s.Dir == site.Dir {
		return false
	}
	theirs, errTheirs := os.Stat(filepath.Join(s.Dir, racks.SettingsFile))
	ours, errOurs := os.Stat(filepath.Join(site.Dir, racks.SettingsFile))
	return errTheirs == nil && errOurs == nil && !os.SameFile(theirs, ours)
}

func (s snapshot) header(site *racks.Site) string {
	s.Dir, s.Format, s.SettingsBytes, s.NodesBytes = site.Dir, state.Format, len(s.text.Settings), len(s.text.Nodes)
	header, _ := json.Marshal(s) // it has only numbers, strings and the present time
	return string(header) + "\n"
}

func (s snapshot) writeLast(site *racks.Site) error {
	return state.ReplaceFile(site.State.Undo(lastSnapshot), []byte(s.header(site)+s.text.Settings+s.text.Nodes), 0o600)
}

// writeNext need not be atomic, since a part of one counts as none. It returns once the file would outlast a kill,
// and goes on to sync it while the caller saves the site; commit waits for that.
func (s *snapshot) writeNext(site *racks.Site) error {
	file, err := os.OpenFile(site.State.Undo(nextSnapshot), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	for _, part := range []string{s.header(site), s.text.Settings, s.text.Nodes} {
		if _, err := file.WriteString(part); err != nil {
			return errors.Join(err, file.Close())
		}
	}
	s.syncing = new(errgroup.Group)
	s.syncing.Go(func() error { return errors.Join(file.Sync(), file.Close()) })
	return nil
}
