package usage

import (
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"muster/sge-port/accounting"
	"muster/sge-port/accounting/accountingtest"
)

func files(t *testing.T, records ...accounting.Record) []accounting.File {
	t.Helper()
	list, err := accountingtest.Write(t, map[string]string{"accounting": accountingtest.Lines(records...)}).Files(nil)
	if err != nil {
		t.Fatal(err)
	}
	return list
}

func TestSummarize(t *testing.T) {
	march := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	first, next := march.Unix(), Month.Start(march, 1).Unix()
	all := files(t,
		accounting.Record{ID: 1, Submitted: first - 9, Started: first - 1, Seconds: 3600},
		accounting.Record{ID: 2, Submitted: first - 60, Started: first, Seconds: 3600, Slots: 4, CPU: 3600, Project: "astro"},
		accounting.Record{ID: 2, Submitted: first, Started: first + 1, Seconds: 3590, Slots: 4, CPU: 7200, Project: "astro", Node: "n2", IsPart: true, ExitStatus: 1},
		accounting.Record{ID: 3, Submitted: first, Failed: 26},
		accounting.Record{ID: 4, Submitted: next - 11, Started: next - 1, Seconds: 7200, CPU: 1800, ExitStatus: 1},
		accounting.Record{ID: 5, Submitted: first + 9, Started: first + 5, Seconds: 3600, Owner: "bo", Queue: "big.q"},
		accounting.Record{ID: 6, Submitted: next, Started: next, Seconds: 3600})
	query := Query{From: march, To: Month.Start(march, 1)}
	report := Summarize(all, query, "user")
	if want := []Row{{"ada", 2, 1, 6, 3.5, 0.583333, 35, 35, 60}, {"bo", 1, 0, 1, 0, 0, 0, 0, 0}}; !slices.Equal(report.Rows, want) {
		t.Errorf("got  %v\nwant %v", report.Rows, want)
	}
	if want := (Row{"", 3, 1, 7, 3.5, 0.5, 23, 10, 60}); report.Total != want {
		t.Errorf("the total is %v, want %v", report.Total, want)
	}
	query.Owner = "ada"
	if rows := Summarize(all, query, "project").Rows; len(rows) != 2 || rows[0].Name != "astro" || rows[1].Name != "" || rows[1].CoreHours != 2 {
		t.Errorf("by project: %v", rows)
	}
}

func TestTimelineSpreadsARunOverItsDays(t *testing.T) {
	// The clocks go forward on the second day, which has 23 hours.
	zone, err := time.LoadLocation("America/Los_Angeles")
	if err != nil {
		t.Fatal(err)
	}
	from := time.Date(2027, 3, 13, 0, 0, 0, 0, zone)
	hour := func(number int64) int64 { return from.Unix() + number*3600 }
	report := Timeline(files(t,
		accounting.Record{ID: 1, Submitted: hour(-9), Started: hour(-2), Seconds: 3 * 3600},
		accounting.Record{ID: 2, Submitted: hour(20), Started: hour(22), Seconds: 30 * 3600, Slots: 2, CPU: 30 * 3600},
	), Query{From: from, To: Day.Start(from, 4)}, Day)
	want := []Row{{"2027-03-13", 1, 0, 5, 2, 0.4, 7200, 7200, 7200}, {"2027-03-14", 0, 0, 46, 23, 0.5, 0, 0, 0}, {"2027-03-15", 0, 0, 10, 5, 0.5, 0, 0, 0}, {Name: "2027-03-16"}}
	if !slices.Equal(report.Rows, want) {
		t.Errorf("got  %v\nwant %v", report.Rows, want)
	}
}

func TestNamesStayTextInASpreadsheet(t *testing.T) {
	for name, want := range map[string]string{
		"ada": "ada", "marcus": "marcus", "größe": "größe", "a,b": `"a,b"`, "=cmd|x": "'=cmd|x", "+1": "'+1", "-x": "'-x", "@x": "'@x", "\t=1": "'\t=1",
		"007": "'007", "1e5": "'1e5", "2027-03": "'2027-03", "mar1": "'mar1", "SEPT-2": "'SEPT-2", "true": "'true",
	} {
		var out strings.Builder
		if err := (Report{By: "project", Rows: []Row{{Name: name}}}).WriteCSV(&out); err != nil || !strings.Contains(out.String(), "\n"+want+",0,") {
			t.Errorf("%q is written as\n%s(%v)", name, out.String(), err)
		}
	}
}
