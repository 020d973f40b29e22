package web

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"muster/sge-port/accounting"
	"muster/sge-port/units"
	"muster/sge-port/usage"
)

// period is what one bar of the usage charts stands for.
type period struct {
	usage.Period
	tickEvery int
	clock     string // the layout of the time axis
}

var periods = []period{{usage.Day, 7, "2 Jan"}, {usage.Month, 3, "Jan 2006"}}

// timeline is the use of the cluster in each of the last days or months.
type timeline struct {
	usage.Report
	Read   time.Time `json:"read"`
	period period
}

func (s *Snapshot) requestedTimeline(request *http.Request) (*timeline, error) {
	by := cmp.Or(request.URL.Query().Get("by"), string(usage.Day))
	i := slices.IndexFunc(periods, func(p period) bool { return string(p.Period) == by })
	if i < 0 {
		return nil, refuse(http.StatusBadRequest, "usage is shown by day or by month, not by %q", by)
	}
	if err := s.checkRecords(); err != nil {
		return nil, err
	}
	return s.caches.timelines.get(periods[i].Period, func(context.Context) (*timeline, error) { return readTimeline(s.records.Paths, periods[i]) })
}

func readTimeline(paths accounting.Paths, p period) (*timeline, error) {
	now := time.Now()
	query := p.Recent(now)
	files, err := accounting.Series(paths.Accounting)
	if err != nil {
		return nil, err
	}
	// A run is recorded when it ends, so an older file has none of these.
	files = slices.DeleteFunc(files, func(file accounting.File) bool { return file.Modified.Before(query.From) })
	return &timeline{usage.Timeline(files, query, p.Period), now, p}, nil
}

// usageRow is a line of the table under the charts.
type usageRow struct {
	usage.Row
	Cores float64 // in use, on average
}

// Span writes one of the row's waits.
func (usageRow) Span(seconds int) string { return units.Span(time.Duration(seconds) * time.Second) }

// Table has the newest period first, and the total last.
func (t *timeline) Table() (rows []usageRow) {
	row := func(sum usage.Row, from, to time.Time) usageRow {
		return usageRow{sum, sum.CoreHours / max(min(to.Sub(from), t.Read.Sub(from)), time.Minute).Hours()}
	}
	for i, sum := range slices.Backward(t.Rows) {
		rows = append(rows, row(sum, t.period.Start(t.From, i), t.period.Start(t.From, i+1)))
	}
	return append(rows, row(t.Total, t.From, t.To))
}

func usagePage(s *Snapshot, request *http.Request) (page, error) {
	shown, err := s.requestedTimeline(request)
	if err != nil {
		return page{}, err
	}
	body, err := render("usage", shown)
	return page{Title: "Usage", Tab: "/usage", body: body}, err
}
