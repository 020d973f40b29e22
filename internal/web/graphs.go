package web

import (
	"fmt"
	"math"
	"strings"
	"time"

	ganglia "muster/ganglia-freebsd"
	"muster/internal/webbase"
)

// The plot's corners, in the units of the viewBox in templates/node.html.
const plotLeft, plotRight, plotTop, plotBottom = 58.0, 392.0, 8.0, 118.0

type chart struct {
	title  string
	format func(float64) string
	least  float64 // the axis reaches at least this high, so that noise looks like noise
	series []series
}

type series struct {
	metric, label string
	scale         float64 // from Ganglia's unit
}

// Ganglia counts memory in KiB and disks in GB.
var charts = []chart{
	{"Load", webbase.Number, 1, []series{{"load_one", "1 minute", 1}, {"load_fifteen", "15 minutes", 1}}},
	{"CPU", percent, 100, []series{{"cpu_user", "user", 1}, {"cpu_system", "system", 1}, {"cpu_nice", "nice", 1}}},
	{"Memory", webbase.DecimalSize, 1e6, []series{{"mem_free", "free", 1024}, {"mem_cached", "cached", 1024}, {"mem_total", "total", 1024}}},
	{"Network, per second", webbase.DecimalSize, 1e3, []series{{"bytes_in", "in", 1}, {"bytes_out", "out", 1}}},
	{"Local disk", webbase.DecimalSize, 1e6, []series{{"disk_free", "free", 1e9}, {"disk_total", "total", 1e9}}},
	{"Swap", webbase.DecimalSize, 1e6, []series{{"swap_free", "free", 1024}, {"swap_total", "total", 1024}}},
	{"Processes", webbase.Number, 10, []series{{"proc_run", "running", 1}, {"proc_total", "all", 1}}},
	{"Temperature, °C", webbase.Number, 100, []series{{"muster_temperature", "CPU", 1}}},
}

// graph is a chart with its figures, ready to be drawn.
type graph struct {
	Title         string
	Bars          bool // its Lines are outlines of bars
	Lines         []line
	Levels, Times []tick
}

type line struct{ Label, Last, Path string }

type tick struct {
	At    float64
	Label string
}

// drawGraphs leaves out a chart of which the node has sent nothing.
func drawGraphs(history ganglia.History, span span, end time.Time) (graphs []graph) {
	x := func(step int) float64 {
		before := min(max(end.Sub(history.Time(step)).Seconds()/span.length.Seconds(), 0), 1)
		return plotRight - before*(plotRight-plotLeft)
	}
	for _, chart := range charts {
		scale := chart.axis(history)
		g := graph{Title: chart.title, Levels: scale.levels(chart.format)}
		for _, series := range chart.series {
			if values, sent := history.Series[series.metric]; sent {
				g.Lines = append(g.Lines, chart.trace(series, values, x, scale.y))
			}
		}
		for _, share := range []float64{0, 0.5, 1} {
			moment := end.Add(-time.Duration((1 - share) * float64(span.length)))
			g.Times = append(g.Times, tick{plotLeft + share*(plotRight-plotLeft), moment.Format(span.clock)})
		}
		if g.Lines != nil {
			graphs = append(graphs, g)
		}
	}
	return graphs
}

func (c chart) axis(history ganglia.History) axis {
	highest := c.least
	for _, series := range c.series {
		for _, value := range history.Series[series.metric] {
			if value != nil {
				highest = max(highest, *value*series.scale)
			}
		}
	}
	return axisTo(highest)
}

// axis is the figure at the top of a plot.
type axis float64

func (top axis) y(value float64) float64 {
	return plotBottom - max(value, 0)/float64(top)*(plotBottom-plotTop)
}

func (top axis) levels(format func(float64) string) (levels []tick) {
	for _, value := range []float64{0, float64(top) / 2, float64(top)} {
		levels = append(levels, tick{top.y(value), format(value)})
	}
	return levels
}

// axisTo ends at the first round number that is not below highest.
func axisTo(highest float64) axis {
	power := math.Pow10(int(math.Log10(highest)))
	for _, step := range []float64{1, 2, 3, 4, 6, 8} {
		if step*power >= highest {
			return axis(step * power)
		}
	}
	return axis(10 * power)
}

// trace lifts the pen over each gap. A lone figure shows as a dot.
func (c chart) trace(series series, values []*float64, x func(int) float64, y func(float64) float64) line {
	var path strings.Builder
	drawn := line{Label: series.label}
	for i, value := range values {
		if value == nil {
			continue
		}
		step := "L%.1f %.1f"
		if i == 0 || values[i-1] == nil {
			step = "M%.1f %.1fh0"
		}
		fmt.Fprintf(&path, step, x(i), y(*value*series.scale))
		drawn.Last = c.format(*value * series.scale)
	}
	drawn.Path = path.String()
	return drawn
}

func percent(value float64) string { return webbase.Number(value) + "%" }
