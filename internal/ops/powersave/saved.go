package powersave

import (
	"time"

	"muster/racks"
	"muster/sge-port/usage"
)

// Day is what was saved on one day of the head's calendar.
type Day struct {
	NodeHours   float64 `json:"node_hours"`
	CoreHours   float64 `json:"core_hours"`
	SwitchedOff int     `json:"switched_off"`
	SwitchedOn  int     `json:"switched_on"`
}

func (d Day) plus(more Day) Day {
	return Day{d.NodeHours + more.NodeHours, d.CoreHours + more.CoreHours, d.SwitchedOff + more.SwitchedOff, d.SwitchedOn + more.SwitchedOn}
}

func (r *record) add(at time.Time, more Day) {
	date := at.Local().Format(time.DateOnly)
	r.Days[date] = r.Days[date].plus(more)
}

// addSleep shares the time for which nodes were off among its days.
func (r *record) addSleep(from, to time.Time, nodes, cores int) {
	for nodes > 0 && from.Before(to) {
		length := min(usage.Day.Start(from.Local(), 1).Sub(from), to.Sub(from))
		r.add(from, Day{NodeHours: length.Hours() * float64(nodes), CoreHours: length.Hours() * float64(cores)})
		from = from.Add(length)
	}
}

// Row is a Day with its date.
type Row struct {
	Date string `json:"date"`
	Day
}

// Report is what was saved in a range of days, up to the last round.
type Report struct {
	Days  []Row `json:"days"`
	Total Day   `json:"total"`
}

// Saved adds up the days from one time until before another. A zero time sets no bound.
func Saved(site *racks.Site, from, to time.Time) (Report, error) {
	kept, err := read(site)
	if err != nil {
		return Report{}, err
	}
	report := Report{Days: []Row{}}
	for _, date := range racks.SortedKeys(kept.Days) {
		if date >= from.Format(time.DateOnly) && (to.IsZero() || date < to.Format(time.DateOnly)) {
			report.Days, report.Total = append(report.Days, Row{date, kept.Days[date]}), report.Total.plus(kept.Days[date])
		}
	}
	return report, nil
}
