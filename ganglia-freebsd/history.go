package ganglia

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"muster/internal/command"
	"muster/racks"
)

const (
	// historyPoints is about as many as a small graph can show.
	historyPoints = 400
	// recordingLimit is several of gmetad's polls.
	recordingLimit = 2 * time.Minute
)

// ErrNoHistory says that gmetad has no record of a node.
var ErrNoHistory = errors.New("gmetad has no history of this node")

// History is some metrics of one node, averaged over equal steps.
type History struct {
	Start  time.Time             `json:"start"` // when the first step ends
	Step   int                   `json:"step_seconds"`
	Series map[string][]*float64 `json:"series"` // by metric; nil where nothing was heard
}

// Time gives the end of a step.
func (h History) Time(step int) time.Time {
	return h.Start.Add(time.Duration(step*h.Step) * time.Second)
}

// ReadHistory reads a node's RRDs. A metric that the node never sent is left out.
func ReadHistory(ctx context.Context, site *racks.Site, node *racks.Node, metrics []string, from, to time.Time) (History, error) {
	directory, err := historyDirectory(site, node)
	if err != nil {
		return History{}, err
	}
	var exports []string
	for _, metric := range metrics {
		file := filepath.Join(directory, metric+".rrd")
		if _, err := os.Stat(file); err == nil {
			exports = append(exports, "DEF:"+metric+"="+strings.ReplaceAll(file, ":", `\:`)+":sum:AVERAGE", "XPORT:"+metric+":"+metric)
		}
	}
	if exports == nil {
		return History{}, ErrNoHistory
	}
	out, err := rrdtool(ctx, append([]string{"xport", "--json", "--maxrows", strconv.Itoa(historyPoints),
		"--start", fmt.Sprint(from.Unix()), "--end", fmt.Sprint(to.Unix())}, exports...)...)
	if err != nil {
		return History{}, err
	}
	return parseExport(out)
}

// historyDirectory takes the newest, since gmond calls a node by its address while DNS does not answer.
func historyDirectory(site *racks.Site, node *racks.Node) (newest string, _ error) {
	var written time.Time
	for _, name := range []string{node.Name + "." + strings.ToLower(site.Network.Domain), node.Name, node.IP.String()} {
		directory := filepath.Join(site.Platform.RRDDir, site.Name, name)
		info, err := os.Stat(filepath.Join(directory, "load_one.rrd"))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		if err == nil && info.ModTime().After(written) {
			newest, written = directory, info.ModTime()
		}
	}
	if newest == "" {
		return "", ErrNoHistory
	}
	return newest, nil
}

func parseExport(text string) (History, error) {
	var export struct {
		Meta struct {
			Start  int64
			Step   int
			Legend []string
		}
		Data [][]*float64
	}
	if err := json.Unmarshal([]byte(text), &export); err != nil {
		return History{}, fmt.Errorf("reading rrdtool's answer: %w", err)
	}
	history := History{Start: time.Unix(export.Meta.Start, 0), Step: export.Meta.Step, Series: map[string][]*float64{}}
	for _, row := range export.Data {
		for i, metric := range export.Meta.Legend[:min(len(row), len(export.Meta.Legend))] {
			history.Series[metric] = append(history.Series[metric], row[i])
		}
	}
	return history, nil
}

// CheckRecording fails unless gmetad has lately written the cluster's summary.
// Its port would not tell of a full disk, and makes it dump every metric.
func CheckRecording(ctx context.Context, site *racks.Site) error {
	summary := filepath.Join(site.Platform.RRDDir, site.Name, "__SummaryInfo__", "load_one.rrd")
	if _, err := os.Stat(summary); errors.Is(err, fs.ErrNotExist) {
		return errors.New("gmetad has recorded nothing yet")
	}
	out, err := rrdtool(ctx, "last", summary)
	if err != nil {
		return err
	}
	last, err := strconv.ParseInt(strings.TrimSpace(out), 10, 64)
	if age := time.Since(time.Unix(last, 0)); err == nil && age > recordingLimit {
		return fmt.Errorf("gmetad has recorded nothing for %s", age.Round(time.Second))
	}
	return err
}

func rrdtool(ctx context.Context, arguments ...string) (string, error) {
	return command.RunWith(ctx, []string{"LC_ALL=C"}, append([]string{"rrdtool"}, arguments...)...)
}
