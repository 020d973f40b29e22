package web_test

import (
	"strings"
	"testing"
	"time"

	"muster/internal/web/webtest"
	"muster/sge-port/usage"
)

func TestUsage(t *testing.T) {
	readings := madeUp(t, 1, "")
	visit(t, readings).get("/usage", 200, "No job has run", "!<svg")
	// A day of 23 or 25 hours would change the mean.
	day := usage.Day.Start(time.Now(), -2)
	if usage.Day.Start(day, 1).Sub(day) != 24*time.Hour {
		day = usage.Day.Start(day, -1)
	}
	record(t, readings,
		webtest.Run{ID: 1, Started: usage.Month.Start(day, -3), Length: time.Hour, Slots: 100},
		webtest.Run{ID: 2, Started: day, Wait: 10 * time.Minute, Length: 6 * time.Hour, Slots: 4},
		"a torn line\n",
		webtest.Run{ID: 3, Started: day, Wait: 20 * time.Minute, Length: 6 * time.Hour, Slots: 4, ExitStatus: 1},
		webtest.Run{ID: 4, Started: day, Wait: 90 * time.Minute, Length: 12 * time.Hour})
	v := visit(t, readings)
	// The plot is from 8 to 118. 60 core-hours reach its top and 30 its middle, as do waits of 40 and 20 minutes; 3 jobs reach the top.
	page := v.get("/usage", 200, "Waiting time, in minutes", ">60</text>", ">40</text>", "accounting:3: skipped")
	if strings.Count(page, " 118V8.0h") != 3 || strings.Count(page, " 118V63.0h") != 2 {
		t.Errorf("the bars are wrong:\n%s", page)
	}
	cells := textOf(strings.ReplaceAll(page, "<td", " <td"))
	if want := day.Format(time.DateOnly) + " 60 30 50% 2.5 3 1 40 min 20 min 1 h 30 min "; !strings.Contains(cells, want) || strings.Count(page, "<tr data-key") != 31 {
		t.Errorf("no row %q in %s", want, cells)
	}
	if cells := textOf(strings.ReplaceAll(v.get("/usage?by=month", 200, "last 12 months"), "<td", " <td")); !strings.Contains(cells, "Total 160 80 50%") {
		t.Errorf("the months are %s", cells)
	}
	v.get("/api/usage?by=month", 200, `"by":"month"`, `"jobs":4,"failed":1,"core_hours":160`)
	v.get("/api/usage?by=year", 400, "by day or by month")
}
