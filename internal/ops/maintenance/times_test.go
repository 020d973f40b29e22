package maintenance

import (
	"strings"
	"testing"
	"time"

	"muster/internal/state/windows"
)

func TestParseStart(t *testing.T) {
	zone, err := time.LoadLocation("America/Los_Angeles")
	if err != nil {
		t.Fatal(err)
	}
	now := time.Date(2030, 3, 6, 11, 45, 30, 0, zone) // a Wednesday
	for want, texts := range map[string][]string{
		"Wed 2030-03-06 11:45:30 PST": {"now", " NOW ", "11:45", "today 11:45"},
		"Wed 2030-03-06 13:45:30 PST": {"+2h", "in 2 hours", "+120m"},
		"Wed 2030-03-06 18:30 PST":    {"18:30", "6:30pm", "6:30 PM", "wed 18:30", "today at 18:30"},
		"Thu 2030-03-07 08:00 PST":    {"8:00", "08:00", "8am", "tomorrow 8 am", "Thursday 8:00", "thurs 8am"},
		"Wed 2030-03-13 08:00 PDT":    {"wed 8am"},
		"Sat 2030-03-09 12:00 PST":    {"sat noon", "sat 12pm", "sat 20:00 UTC"},
		"Sat 2030-03-16 08:00 PDT": {
			"2030-03-16 08:00", "2030-03-16T08:00", "2030-3-16 8:00:00", "2030/03/16 08:00", "16 Mar 8am", "March 16th, 2030 at 8am",
			"Sat 2030-03-16 08:00 PDT", "2030-03-16T15:00:00Z", "2030-03-16 11:00 -04:00", "2030-03-16T20:30+0530",
		},
		"Tue 2031-01-14 08:00 PST": {"14 jan 08:00"},
		"Sun 2030-11-03 01:30 PDT": {"2030-11-03 01:30 pdt"},
		"Sun 2030-11-03 01:30 PST": {"2030-11-03 01:30 PST"},

		"has passed":            {"today 11:44", "2029-03-16 08:00"},
		"more than a year away": {"2031-03-16 08:00", "9999-01-01 00:00", "+999999999w"},
		"go forward past":       {"2030-03-10 02:30"},
		"add PDT or PST":        {"2030-11-03 01:30"},
		"are on PDT then":       {"2030-03-16 08:00 PST", "2030-03-16 08:00 CET"},
		"is a Saturday":         {"fri 2030-03-16 08:00"},
		"the day must be":       {"3/4/2030 08:00", "2030-02-30 08:00", "29 feb 08:00", "next sat 8am"},
		"is no time of day":     {"25:00", "13pm", "8:61"},
		"give a time such as":   {"", "2030-03-16", "sat", "midnight", "8", "+2", "-2h"},
	} {
		for _, text := range texts {
			start, err := ParseStart(text, now)
			if isTime := strings.HasSuffix(want, "T") && strings.Contains(want, "-"); isTime && (err != nil || windows.Format(start) != want) ||
				!isTime && (err == nil || !strings.Contains(err.Error(), want)) {
				t.Errorf("%q: %s, %v; want %s", text, windows.Format(start), err, want)
			}
		}
	}
}

func TestParseLength(t *testing.T) {
	for want, texts := range map[time.Duration][]string{
		90 * time.Minute: {"90m", "1h30m", "1.5h", "1 hour, 30 minutes", "1:30:00", " 90 MIN "},
		50 * time.Hour:   {"2d2h", "50:00:00"},
		14 * day:         {"2 weeks"},
		0:                {"", "4", "1:30", "0h", "-1h", "91d", "3 months", "4h and more", "1x2h", "999999999w"},
	} {
		for _, text := range texts {
			if length, err := ParseLength(text); length != want || (err != nil) != (want == 0) {
				t.Errorf("%q: %v, %v; want %v", text, length, err, want)
			}
		}
	}
}
