package windows

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"muster/racks"
)

// Notice is what users are told of a window.
type Notice struct {
	ID     int       `json:"id"`
	Start  time.Time `json:"start"`
	End    time.Time `json:"end"`
	Where  string    `json:"where"` // "the whole cluster", a node set, or a count of nodes if the set is long
	Reason string    `json:"reason"`
}

const longestSet = 120

// Notice gives what users are told.
func (w Window) Notice() Notice {
	where := "the whole cluster"
	if !w.All {
		if where = racks.Fold(w.Nodes); where == "" || len(where) > longestSet {
			where = fmt.Sprintf("%d nodes", len(w.Nodes))
		}
	}
	return Notice{w.ID, w.Start, w.End, where, w.Reason}
}

// Format writes a time with its weekday and zone.
func Format(t time.Time) string { return t.Format("Mon 2006-01-02 " + clockLayout(t)) }

func clockLayout(t time.Time) string {
	if t.Second() != 0 {
		return "15:04:05 MST"
	}
	return "15:04 MST"
}

// When gives the start and the end.
func (n Notice) When() string {
	if n.Start.Format(time.DateOnly) == n.End.Format(time.DateOnly) {
		return Format(n.Start) + " to " + n.End.Format(clockLayout(n.End))
	}
	return Format(n.Start) + " to " + Format(n.End)
}

func (n Notice) withReason(text string) string {
	if n.Reason == "" {
		return text
	}
	return text + ": " + n.Reason
}

func (n Notice) String() string { return n.withReason("Maintenance of " + n.Where + ", " + n.When()) }

// Advice says what the window means for a job that is submitted now.
func (n Notice) Advice() string {
	if time.Until(n.Start) > 0 {
		return "A job starts there beforehand only if its time limit ends in time. Others wait, and start afterwards."
	}
	return "It has started. Jobs that need those nodes wait, and start afterwards."
}

// Until is the reason that a node in the window shows.
func (n Notice) Until() string { return n.withReason("maintenance until " + Format(n.End)) }

// Line is the notice as the scheduler keeps it and the login script reads it: start, end, ID, where, reason and the whole sentence.
// The texts are URL-encoded, so that nothing on the way takes them for syntax.
func (n Notice) Line() string {
	return fmt.Sprint(n.Start.Unix(), n.End.Unix(), n.ID) + " " + url.QueryEscape(n.Where) + " " + cmp.Or(url.QueryEscape(n.Reason), "+") + " " + url.QueryEscape(n.String())
}

// ParseLine undoes Line.
func ParseLine(line string) (n Notice, ok bool) {
	var start, end int64
	if _, err := fmt.Sscan(line, &start, &end, &n.ID, &n.Where, &n.Reason); err != nil {
		return Notice{}, false
	}
	where, errWhere := url.QueryUnescape(n.Where)
	reason, errReason := url.QueryUnescape(n.Reason)
	return Notice{n.ID, time.Unix(start, 0), time.Unix(end, 0), where, strings.TrimSpace(reason)}, errWhere == nil && errReason == nil
}

// Zone is that in which a window's times are typed and shown: the site's, or else the head's.
func Zone(site *racks.Site) *time.Location {
	if zone, err := time.LoadLocation(site.Timezone); site.Timezone != "" && err == nil {
		return zone
	}
	return HeadZone()
}

// HeadZone is the zone of the head's daemons, whatever the caller's TZ says.
func HeadZone() *time.Location {
	data, _ := os.ReadFile("/etc/localtime")
	if zone, err := time.LoadLocationFromTZData("the head's zone", data); err == nil {
		return zone
	}
	return time.UTC
}
