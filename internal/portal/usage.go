package portal

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"muster/sge-port/usage"
)

func (p *Portal) showUsage(w http.ResponseWriter, request *http.Request) error {
	query := request.URL.Query()
	span, by := cmp.Or(query.Get("range"), "days"), cmp.Or(query.Get("by"), "time")
	if !slices.Contains([]string{"days", "months"}, span) || !slices.Contains([]string{"time", "project", "queue"}, by) {
		return refuse(http.StatusBadRequest, "range is days or months, and by is time, project or queue")
	}
	period := usage.Day
	if span == "months" {
		period = usage.Month
	}
	files, absent, err := accountingFiles()
	if err != nil {
		return err
	}
	var report usage.Report
	own := period.Recent(time.Now())
	own.Owner = p.User
	if by == "time" {
		report = usage.Timeline(files, own, period)
	} else {
		report = usage.Summarize(files, own, by)
	}
	if query.Has("csv") {
		attach(w, "usage.csv", "text/csv; charset=utf-8")
		return report.WriteCSV(w)
	}
	report.Rows = slices.DeleteFunc(report.Rows, func(row usage.Row) bool { return row.Jobs == 0 && row.CoreHours == 0 })
	if by == "time" {
		slices.Reverse(report.Rows)
	}
	most := 0.0
	for _, row := range report.Rows {
		most = max(most, row.CoreHours)
	}
	return p.show(w, http.StatusOK, "usage", page{Title: "Usage", Tab: "usage", Data: struct {
		usage.Report
		Range, Choice, Absent string
		Most                  float64
	}{report, span, by, absent, most}})
}
