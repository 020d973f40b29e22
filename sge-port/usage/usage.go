// Package usage adds up the accounting records: core-hours, waits and efficiency.
package usage

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"muster/sge-port/accounting"
)

// Query picks the runs that started from From and before To, as qacct -b and -e do. A zero time, or an empty name, picks all.
type Query struct {
	From, To       time.Time
	Owner, Project string
}

func (q Query) isOf(record *accounting.Record) bool {
	return record.Started > 0 && (q.Owner == "" || record.Owner == q.Owner) && (q.Project == "" || record.Project == q.Project)
}

func (q Query) holds(moment int64) bool {
	return (q.From.IsZero() || moment >= q.From.Unix()) && (q.To.IsZero() || moment < q.To.Unix())
}

// Groupings are the ways to divide a report.
var Groupings = map[string]func(*accounting.Record) string{
	"user":    func(r *accounting.Record) string { return r.Owner },
	"project": func(r *accounting.Record) string { return r.Project },
	"queue":   func(r *accounting.Record) string { return r.Queue },
}

// Row is the sum of some runs.
type Row struct {
	// Name is empty for the total, and for the jobs of no project.
	Name string `json:"name"`
	// Jobs counts runs, so each task of an array. Failed are those with a status other than 0.
	Jobs   int `json:"jobs"`
	Failed int `json:"failed"`
	// CoreHours is slots times run time, and CPUHours the part of it that was spent computing.
	CoreHours float64 `json:"core_hours"`
	CPUHours  float64 `json:"cpu_hours"`
	// Efficiency is CPUHours over CoreHours. It is above 1 if jobs used more cores than they asked for.
	Efficiency float64 `json:"efficiency"`
	// The waits are in seconds, from submission to start.
	MeanWait    int `json:"mean_wait_seconds"`
	MedianWait  int `json:"median_wait_seconds"`
	LongestWait int `json:"longest_wait_seconds"`
}

// Report is a row for each user, project, queue, day or month.
type Report struct {
	From  time.Time `json:"from,omitzero"`
	To    time.Time `json:"to,omitzero"`
	By    string    `json:"by"`
	Rows  []Row     `json:"rows"`
	Total Row       `json:"total"`
	// Warnings name what could not be read, and so is not counted.
	Warnings []string `json:"warnings,omitempty"`
}

// tally is a Row in the making.
type tally struct {
	failed                  int
	coreSeconds, cpuSeconds float64
	waits                   []int32
}

// addStart counts the job and its wait.
func (t *tally) addStart(record *accounting.Record) {
	t.waits = append(t.waits, int32(min(max(record.Started-record.Submitted, 0), math.MaxInt32)))
	if record.Failed != 0 || record.ExitStatus != 0 {
		t.failed++
	}
}

// addUse counts that share of the run's time. A parallel job's parts add their CPU time, but hold no slots of their own.
func (t *tally) addUse(record *accounting.Record, share float64) {
	if t.cpuSeconds += share * record.CPU; !record.IsPart {
		t.coreSeconds += share * float64(record.Seconds) * float64(record.Slots)
	}
}

func (t *tally) merge(other *tally) {
	t.failed, t.coreSeconds, t.cpuSeconds = t.failed+other.failed, t.coreSeconds+other.coreSeconds, t.cpuSeconds+other.cpuSeconds
	t.waits = append(t.waits, other.waits...)
}

func (t *tally) row(name string) Row {
	round := func(number float64) float64 { return math.Round(number*1e6) / 1e6 }
	row := Row{Name: name, Jobs: len(t.waits), Failed: t.failed, CoreHours: round(t.coreSeconds / 3600), CPUHours: round(t.cpuSeconds / 3600)}
	if t.coreSeconds > 0 {
		row.Efficiency = round(t.cpuSeconds / t.coreSeconds)
	}
	if row.Jobs > 0 {
		slices.Sort(t.waits)
		sum := 0
		for _, wait := range t.waits {
			sum += int(wait)
		}
		middle := int(t.waits[(row.Jobs-1)/2]) + int(t.waits[row.Jobs/2])
		row.MeanWait, row.MedianWait, row.LongestWait = sum/row.Jobs, middle/2, int(t.waits[row.Jobs-1])
	}
	return row
}

// Summarize divides the runs by one of Groupings, the largest user of core-hours first. Each run counts whole, in the range in which it started.
func Summarize(files []accounting.File, query Query, by string) Report {
	report, nameOf, tallies := Report{From: query.From, To: query.To, By: by, Rows: []Row{}}, Groupings[by], map[string]*tally{}
	wanted := func(record *accounting.Record) bool { return query.isOf(record) && query.holds(record.Started) }
	report.Warnings = accounting.Scan(files, wanted, func(record *accounting.Record) {
		group := tallies[nameOf(record)]
		if group == nil {
			group = &tally{}
			tallies[strings.Clone(nameOf(record))] = group
		}
		if group.addUse(record, 1); !record.IsPart {
			group.addStart(record)
		}
	})
	var total tally
	for name, group := range tallies {
		report.Rows = append(report.Rows, group.row(name))
		total.merge(group)
	}
	slices.SortFunc(report.Rows, func(a, b Row) int { return cmp.Or(cmp.Compare(b.CoreHours, a.CoreHours), cmp.Compare(a.Name, b.Name)) })
	report.Total = total.row("")
	return report
}
