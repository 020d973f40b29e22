package usage

import (
	"slices"
	"time"

	"muster/sge-port/accounting"
)

// Period is the length of a timeline's rows.
type Period string

// The periods, in local time.
const (
	Day   Period = "day"
	Month Period = "month"
)

// Start gives the start of the period that is so many after the one that holds the moment.
func (p Period) Start(moment time.Time, after int) time.Time {
	year, month, day := moment.Date()
	if p == Month {
		return time.Date(year, month+time.Month(after), 1, 0, 0, 0, 0, moment.Location())
	}
	return time.Date(year, month, day+after, 0, 0, 0, 0, moment.Location())
}

// Shown is how many periods the web page and the portal show.
func (p Period) Shown() int {
	if p == Month {
		return 12
	}
	return 30
}

// Recent gives the query for those, of which the last holds the moment.
func (p Period) Recent(moment time.Time) Query {
	return Query{From: p.Start(moment, 1-p.Shown()), To: p.Start(moment, 1)}
}

func (p Period) name(start time.Time) string {
	if p == Month {
		return start.Format("2006-01")
	}
	return start.Format(time.DateOnly)
}

// Timeline gives a row for each period of the query, empty ones too, the oldest first. The query needs both its times.
// A run's hours are spread over the periods in which it ran; the job and its wait count in the one in which it started.
func Timeline(files []accounting.File, query Query, period Period) Report {
	bounds := []int64{period.Start(query.From, 0).Unix()}
	for bounds[len(bounds)-1] < query.To.Unix() {
		bounds = append(bounds, period.Start(query.From, len(bounds)).Unix())
	}
	tallies := make([]tally, len(bounds)-1)
	from, to := bounds[0], bounds[len(tallies)]
	wanted := func(record *accounting.Record) bool {
		return query.isOf(record) && record.Started < to && record.Started+max(record.Seconds, 1) > from
	}
	report := Report{From: time.Unix(from, 0), To: time.Unix(to, 0), By: string(period), Rows: []Row{}}
	report.Warnings = accounting.Scan(files, wanted, func(record *accounting.Record) {
		next, _ := slices.BinarySearch(bounds, record.Started+1)
		if next > 0 && !record.IsPart {
			tallies[next-1].addStart(record)
		}
		length := max(record.Seconds, 1)
		for i := max(next-1, 0); i < len(tallies) && bounds[i] < record.Started+length; i++ {
			tallies[i].addUse(record, float64(min(bounds[i+1], record.Started+length)-max(bounds[i], record.Started))/float64(length))
		}
	})
	var total tally
	for i := range tallies {
		report.Rows = append(report.Rows, tallies[i].row(period.name(period.Start(query.From, i))))
		total.merge(&tallies[i])
	}
	report.Total = total.row("")
	return report
}
