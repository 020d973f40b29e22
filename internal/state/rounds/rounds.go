// Package rounds remembers whether the automatic steps run. ops/auto runs them.
package rounds

import (
	"errors"
	"fmt"
	"os"
	"time"

	"muster/racks"
)

// Last is what one round leaves for the next.
type Last struct {
	Time    time.Time `json:"time,omitzero"`
	Skipped string    `json:"skipped,omitempty"` // why no step ran
	Error   string    `json:"error,omitempty"`
	// Unsent has the paragraphs of the next mail to each address.
	Unsent map[string][]string `json:"unsent,omitempty"`
	// Standing has what the admin has been told and still holds, by topic.
	Standing map[string]string `json:"standing,omitempty"`
}

// Pause says who stopped cron's rounds, and why.
type Pause struct {
	Since  time.Time `json:"since"`
	By     string    `json:"by"`
	Reason string    `json:"reason"`
}

// Check finds a pause that has lost a part.
func (p *Pause) Check() error {
	if p.Since.IsZero() {
		return errors.New("it does not say when the pause began")
	}
	return nil
}

// ReadPause gives nil if there is none.
func ReadPause(site *racks.Site) (*Pause, error) {
	var pause Pause
	if found, err := site.State.AutoPause().Read(&pause); !found || err != nil {
		return nil, err
	}
	return &pause, nil
}

// Status is what `muster auto status` shows.
type Status struct {
	LastRound time.Time `json:"last_round,omitzero"`
	Paused    *Pause    `json:"paused"`
	Failing   bool      `json:"failing"`
	Summary   string    `json:"summary"`
	// Notices are what muster has left to the admin, such as nodes past a limit.
	Notices []string `json:"notices"`
}

// overdue is longer than the slowest round, which waits for nodes to shut down.
const overdue = 15 * time.Minute

// Read says how the rounds stand. Any user may call it.
func Read(site *racks.Site, now time.Time) (Status, error) {
	var last Last
	_, errLast := site.State.Rounds().Read(&last)
	pause, errPause := ReadPause(site)
	if err := errors.Join(errLast, errPause); err != nil {
		return Status{}, err
	}
	status := Status{LastRound: last.Time, Paused: pause, Notices: []string{}}
	for _, topic := range racks.SortedKeys(last.Standing) {
		status.Notices = append(status.Notices, last.Standing[topic])
	}
	// apply makes the directory, and a round or a resume changes it.
	since := now
	if info, err := os.Stat(site.State.Auto()); err == nil {
		since = info.ModTime()
	}
	switch {
	case pause != nil:
		status.Summary = fmt.Sprintf("paused by %s since %s: %s", pause.By, pause.Since.Local().Format(time.DateTime), pause.Reason)
	case now.Sub(since) > overdue:
		status.Failing, status.Summary = true, "no round has run since "+since.Local().Format(time.DateTime)
	case last.Error != "":
		status.Failing, status.Summary = true, "the last round failed: "+last.Error
	case last.Skipped != "":
		status.Summary = "the last round did nothing, since " + last.Skipped
	case last.Time.IsZero():
		status.Summary = "the first round is yet to run"
	default:
		status.Summary = "the last round ran at " + last.Time.Local().Format(time.DateTime)
	}
	return status, nil
}
