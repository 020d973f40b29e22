package sge

import "testing"

func TestRequestsAreComparedWithReportedValues(t *testing.T) {
	for _, c := range []struct {
		definition, asked, value string
		want                     bool
	}{
		{"s MEMORY <=", "100G", "1.500T", true},
		{"s MEMORY <=", "2T", "1.500T", false},
		{"t INT >=", "60", "45.000000", true},
		{"t TIME <", "1:00:00", "3600", false},
		{"b BOOL ==", "TRUE", "1.000000", true},
		{"b BOOL ==", "true", "0.000000", false},
		{"i STRING ==", "14*|15*", "15.1-b", true},
		{"i STRING ==", "EPYC", "epyc", false},
		{"i CSTRING ==", "EPYC", "epyc", true},
		{"i STRING !=", "15*", "15.1-b", false},
		{"", "x", "x", false},
	} {
		if got := satisfies(c.definition, c.asked, c.value); got != c.want {
			t.Errorf("%q: asking for %s of %s gives %v", c.definition, c.asked, c.value, got)
		}
	}
}
