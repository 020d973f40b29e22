package ganglia

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"muster/racks"
)

func siteWithRRDs(t *testing.T) *racks.Site {
	t.Helper()
	if _, err := exec.LookPath("rrdtool"); err != nil {
		t.Skip("rrdtool is not installed")
	}
	site := &racks.Site{}
	site.Name, site.Network.Domain, site.Platform.RRDDir = "lab", "cluster.internal", filepath.Join(t.TempDir(), "a:b c")
	return site
}

// recordLoad writes an RRD as gmetad does, with a value every 15 seconds after start.
func recordLoad(t *testing.T, site *racks.Site, host string, start time.Time, values ...string) string {
	t.Helper()
	file := filepath.Join(site.Platform.RRDDir, site.Name, host, "load_one.rrd")
	update := []string{"update", file}
	for i, value := range values {
		update = append(update, fmt.Sprint(start.Unix()+int64(15*(i+1)), ":", value))
	}
	err := os.MkdirAll(filepath.Dir(file), 0o755)
	_, createErr := rrdtool(t.Context(), "create", file, "--step", "15", "--start", fmt.Sprint(start.Unix()), "DS:sum:GAUGE:120:U:U", "RRA:AVERAGE:0.5:1:1440")
	_, updateErr := rrdtool(t.Context(), update...)
	if err := errors.Join(err, createErr, updateErr); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestHistoryKeepsTimesAndGaps(t *testing.T) {
	site, node := siteWithRRDs(t), &racks.Node{Name: "n1", IP: netip.MustParseAddr("10.5.1.1")}
	start := time.Unix(1_500_000_000, 0)
	read := func() (History, error) {
		return ReadHistory(t.Context(), site, node, []string{"load_one", "never_sent"}, start.Add(-time.Minute), start.Add(2*time.Minute))
	}
	if _, err := read(); !errors.Is(err, ErrNoHistory) {
		t.Fatalf("with no RRD: %v", err)
	}
	if err := os.Chtimes(recordLoad(t, site, "n1.cluster.internal", start, "9"), start, start); err != nil {
		t.Fatal(err)
	}
	recordLoad(t, site, "10.5.1.1", start, "1.5", "U", "3")
	history, err := read()
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for i, value := range history.Series["load_one"] {
		if value != nil {
			got = append(got, fmt.Sprint(history.Time(i).Sub(start), "=", *value))
		}
	}
	if want := "15s=1.5 45s=3"; strings.Join(got, " ") != want || len(history.Series) != 1 {
		t.Errorf("got %q in %d series, want %q in one", got, len(history.Series), want)
	}
}

func TestCheckRecording(t *testing.T) {
	site := siteWithRRDs(t)
	if err := CheckRecording(t.Context(), site); err == nil || !strings.Contains(err.Error(), "nothing yet") {
		t.Errorf("with no RRD: %v", err)
	}
	recordLoad(t, site, "__SummaryInfo__", time.Now().Add(-time.Hour), "1")
	if err := CheckRecording(t.Context(), site); err == nil || !strings.Contains(err.Error(), "nothing for") {
		t.Errorf("after an hour's silence: %v", err)
	}
	recordLoad(t, site, "__SummaryInfo__", time.Now().Add(-15*time.Second), "1")
	if err := CheckRecording(t.Context(), site); err != nil {
		t.Error(err)
	}
}
