package web

import (
	"fmt"
	"strings"

	"muster/internal/webbase"
	"muster/sge-port/usage"
)

// bars is a figure of each period. A chart's first are wide and hollow and its second narrow and solid, so neither needs colour.
type bars struct {
	label  string
	figure func(usage.Row) float64
}

var barWidths = []float64{0.8, 0.36} // as shares of a period

// Charts draws the use, the waits and the number of jobs.
func (t *timeline) Charts() []graph {
	unit, seconds := t.waitUnit()
	return []graph{
		t.chart("Use, in core-hours", 1,
			bars{"held by jobs", func(r usage.Row) float64 { return r.CoreHours }},
			bars{"spent computing", func(r usage.Row) float64 { return r.CPUHours }}),
		t.chart("Waiting time, in "+unit, 1,
			bars{"mean", func(r usage.Row) float64 { return float64(r.MeanWait) / seconds }},
			bars{"median", func(r usage.Row) float64 { return float64(r.MedianWait) / seconds }}),
		t.chart("Jobs", 2,
			bars{"started", func(r usage.Row) float64 { return float64(r.Jobs) }},
			bars{"of which failed", func(r usage.Row) float64 { return float64(r.Failed) }}),
	}
}

func (t *timeline) waitUnit() (name string, seconds float64) {
	longest := 0
	for _, row := range t.Rows {
		longest = max(longest, row.MeanWait, row.MedianWait)
	}
	switch {
	case longest <= 120:
		return "seconds", 1
	case longest <= 7200:
		return "minutes", 60
	}
	return "hours", 3600
}

// chart's axis reaches at least to least.
func (t *timeline) chart(title string, least float64, kinds ...bars) graph {
	highest := least
	for _, row := range t.Rows {
		for _, kind := range kinds {
			highest = max(highest, kind.figure(row))
		}
	}
	scale, step := axisTo(highest), (plotRight-plotLeft)/float64(len(t.Rows))
	middle := func(i int) float64 { return plotLeft + (float64(i)+0.5)*step }
	g := graph{Title: title, Bars: true, Levels: scale.levels(shortNumber)}
	for k, kind := range kinds {
		var path strings.Builder
		for i, row := range t.Rows {
			if figure, width := kind.figure(row), step*barWidths[k]; figure > 0 {
				fmt.Fprintf(&path, "M%.1f %.0fV%.1fh%.1fV%.0fz", middle(i)-width/2, plotBottom, scale.y(figure), width, plotBottom)
			}
		}
		g.Lines = append(g.Lines, line{Label: kind.label, Path: path.String()})
	}
	for i := (len(t.Rows) - 1) % t.period.tickEvery; i < len(t.Rows); i += t.period.tickEvery {
		g.Times = append(g.Times, tick{middle(i), t.period.Start(t.From, i).Format(t.period.clock)})
	}
	return g
}

// shortNumber fits beside the axis.
func shortNumber(value float64) string {
	switch {
	case value >= 1e6:
		return webbase.Number(value/1e6) + "M"
	case value >= 1e4:
		return webbase.Number(value/1e3) + "k"
	}
	return webbase.Number(value)
}
