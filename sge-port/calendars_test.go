package sge

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"muster/internal/state/windows"
)

func TestCalendarOfSpans(t *testing.T) {
	zone, err := time.LoadLocation("America/Los_Angeles")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ name, own, times, want string }{
		{"hours", "NONE", "01-09T08:00-08 01-09T14:00-08", "9.1.2030=8:00:00-14:00:00=off"},
		{"another zone's", "NONE", "01-09T04:00+00 01-09T08:00+00", "8.1.2030=20:00:00-24:00:00=off"},
		{"days", "NONE", "01-09T22:00-08 01-13T06:00-08", "9.1.2030=22:00:00-24:00:00=off 10.1.2030-12.1.2030=off 13.1.2030=0:00:00-6:00:00=off"},
		{"overlapping", "NONE", "01-09T10:00-08 01-09T16:00-08 01-09T08:00-08 01-09T11:00-08 01-09T12:00-08 01-09T13:00-08", "9.1.2030=8:00:00-16:00:00=off"},
		{"as the clocks go forward", "NONE", "03-10T01:00-08 03-10T06:00-07", "10.3.2030=1:00:00-2:00:00=off 10.3.2030=3:00:00-6:00:00=off"},
		{"after they have", "NONE", "03-10T08:00-07 03-10T09:00-07", "10.3.2030=1:59:58-1:59:59=on 10.3.2030=8:00:00-9:00:00=off"},
		{"from the repeated hour", "NONE", "11-03T01:30-08 11-03T04:00-08", "3.11.2030=0:59:59-2:00:00=off 3.11.2030=1:00:00-4:00:00=off"},
		{"on a holiday", "1.1.2030=on 8.jan.2030-9.jan.2030=on 9.1.2030=2-3=off", "01-09T08:00-08 01-09T14:00-08", "1.1.2030=on 9.1.2030=2-3=off 9.1.2030=8:00:00-14:00:00=off"},
	} {
		var times []time.Time
		for text := range strings.FieldsSeq(c.times) {
			at, err := time.Parse("2006-01-02T15:04-07", "2030-"+text)
			if err != nil {
				t.Fatal(err)
			}
			times = append(times, at)
		}
		var spans []span
		for ; len(times) > 0; times = times[2:] {
			spans = append(spans, span{times[0], times[1]})
		}
		if got := withSpans(calendarKind.blank.with("year", c.own), spans, zone).get("year"); got != c.want {
			t.Errorf("%s:\n%s\nwant:\n%s", c.name, got, c.want)
		}
	}
}

func TestQueuesGetTheirCalendarsBack(t *testing.T) {
	const own = "nights,[@gpu=week.end],[n3=NONE]"
	cover := coverage{[]int{2}, map[string][]int{"n1": {10}, "n2": {10, 1}, "n3": {1}}, map[string]map[string]bool{"@gpu": {"n2": true}}}
	covered := calendarValue(cover.calendars(calendarsOf(object{{"calendar", own}})))
	if want := "muster_windows_2.nights,[@gpu=muster_windows_2.week.end],[n1=muster_host_windows_2_10.nights],[n2=muster_host_windows_1_2_10.week.end],[n3=muster_windows_1_2]"; covered != want {
		t.Errorf("%s\nwant:\n%s", covered, want)
	}
	live := calendarsOf(object{{"calendar", covered}})
	if again, back := calendarValue(cover.calendars(live)), calendarValue(coverage{}.calendars(live)); again != covered || back != own {
		t.Errorf("a second time: %s\nwith no window: %s", again, back)
	}
}

func TestClosingTime(t *testing.T) {
	start := time.Date(2030, 1, 9, 8, 0, 0, 0, time.UTC)
	now, at := start.Add(-time.Hour), start.Unix()
	for name, c := range map[string]struct {
		start   time.Time
		ends    map[int64]bool
		lengths []int64
		early   time.Duration
	}{
		"nothing near it":                 {start, map[int64]bool{at + 1: true, at - 1: true}, []int64{unlimited, 3601, 3000}, 0},
		"midnight":                        {start.Add(16 * time.Hour), nil, nil, time.Second},
		"running jobs end in that second": {start, map[int64]bool{at: true, at - 1: true}, nil, 2 * time.Second},
		"a waiting job might":             {start, nil, []int64{3570}, 31 * time.Second},
		"and then another":                {start, nil, []int64{3570, 3500, 3000}, 101 * time.Second},
	} {
		if early := c.start.Sub(closingTime(c.start, now, c.ends, c.lengths)); early != c.early {
			t.Errorf("%s: %v early, not %v", name, early, c.early)
		}
	}
}

func TestLoginNotice(t *testing.T) {
	const reason = `$(touch x) "100%41" \n +é`
	now, list := time.Now().Truncate(time.Second), filepath.Join(t.TempDir(), "notices")
	ended := windows.Notice{ID: 1, Start: now.Add(-2 * time.Hour), End: now.Add(-time.Hour), Where: "n1", Reason: "over"}
	started := windows.Notice{ID: 2, Start: now.Add(-time.Hour), End: now.Add(time.Hour), Where: "n[1-2]"}
	planned := windows.Notice{ID: 3, Start: now.Add(time.Hour), End: now.Add(48 * time.Hour), Where: "the whole cluster", Reason: reason}
	shown := func() string {
		out, err := exec.Command("sh", "-c", string(noticeFiles(list)[0].Data)).CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return string(out)
	}
	if out := shown(); out != "" {
		t.Errorf("with no list: %s", out)
	}
	var lines string
	for _, notice := range []windows.Notice{ended, started, planned} {
		lines += notice.Line() + "\n"
		if parsed, ok := windows.ParseLine(notice.Line()); !ok || parsed.String() != notice.String() {
			t.Errorf("%s came back as %s", notice, parsed)
		}
	}
	if err := os.WriteFile(list, []byte(lines), 0o644); err != nil {
		t.Fatal(err)
	}
	if out, want := shown(), "Now: "+started.String()+"\nPlanned: "+planned.String()+"\nA job starts"; !strings.HasPrefix(out, want) {
		t.Errorf("%s\nwant:\n%s", out, want)
	}
}
