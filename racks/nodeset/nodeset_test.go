package nodeset

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func testGroups(name string) ([]string, error) {
	members, ok := map[string]string{
		"all": "n1 n2 n3 n10 gpu1", "rack1": "n2 n1", "rack2": "n3 n10", "gpu": "gpu1 n2", "none": "",
	}[name]
	if !ok {
		return nil, fmt.Errorf("no group %q", name)
	}
	return strings.Fields(members), nil
}

func TestExpand(t *testing.T) {
	for expr, want := range map[string]string{
		"n1":                   "n1",
		"n10,n2,n1,n2":         "n1 n2 n10",
		"n[8-11]":              "n8 n9 n10 n11",
		"n[08-11]":             "n08 n09 n10 n11",
		"n[1-9/3,20]":          "n1 n4 n7 n20",
		"n[0-1,00-01]":         "n0 n1 n00 n01",
		"r[1-2]n[01-02]-ipmi":  "r1n01-ipmi r1n02-ipmi r2n01-ipmi r2n02-ipmi",
		"n0[1-2]":              "n01 n02",
		"n[1-2]0":              "n10 n20",
		"10.5.[1-2].7":         "10.5.1.7 10.5.2.7",
		"n[1-10]!n1!n[3-9]":    "n2 n10",
		"n[1-5]&n[4-9]":        "n4 n5",
		"n[1-3]^n[3-4,4]":      "n1 n2 n4",
		"n1,n2!n1,n1&n1":       "n1",
		" n[1 - 2, 4] ! n2 ":   "n1 n4",
		"n2 n1\nn3\n":          "n1 n2 n3",
		"@rack1":               "n1 n2",
		"@rack[1-2]!@gpu":      "n1 n3 n10",
		"@*&@gpu":              "gpu1 n2",
		"n?":                   "n1 n2 n3",
		"*1*":                  "gpu1 n1 n10",
		"@none":                "",
		"n[1-999999/500000]":   "n1 n500001",
		"n[1-100000]&n1000000": "",
	} {
		got, err := Expand(expr, testGroups)
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("Expand(%q) = %v, %v; want %s", expr, got, err, want)
		}
	}
}

func TestExpandRefuses(t *testing.T) {
	for expr, want := range map[string]string{
		"":                                  "empty",
		"n[9-3]":                            `"9-3" runs backwards`,
		"n[1-3":                             "not closed",
		"n[[1]]":                            "not closed",
		"n1-3]":                             "has no [",
		"n[]":                               "not a number",
		"n[1,]":                             "not a number",
		"n[a-c]":                            "not a number",
		"n[-3]":                             "not a number",
		"n[3/2]":                            "not a number",
		"n[1\n2]":                           "not a number",
		"n[1-5/0]":                          "step of 0",
		"n[01-100]":                         "different widths",
		"n[1-05]":                           "different widths",
		"n[1][2]":                           "between them",
		"n1,":                               "',' needs nodes",
		"!n1":                               "'!' needs nodes",
		"n1,&n2":                            "'&' needs nodes",
		"@":                                 "group's name",
		"@typo":                             `no group "typo"`,
		"n[1-99999999999]":                  "limit of 100000",
		"n[0-9223372036854775807]":          "limit of 100000",
		"n[1-99999999999999999999]":         "limit of 18 digits",
		"a[1-999]b[1-999]c[1-999]":          "limit of 100000",
		"a[1-60000],b[1-60000]":             "limit of 100000",
		"n[1-9]" + strings.Repeat("x", 254): "limit of 255",
	} {
		_, err := Expand(expr, testGroups)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("Expand(%q): error %v; want one line with %q", expr, err, want)
		}
	}
	if _, err := Expand("@all", nil); err == nil {
		t.Error("a group was accepted with nothing to look it up in")
	}
}

func TestExpandLeavesGroupsAlone(t *testing.T) {
	members := []string{"n2", "n1"}
	_, err := Expand("@g", func(string) ([]string, error) { return members, nil })
	if err != nil || members[0] != "n2" {
		t.Errorf("the group is now %v (error %v)", members, err)
	}
}

func TestFold(t *testing.T) {
	for names, want := range map[string]string{
		"":                         "",
		"head":                     "head",
		"n3 n1 n2 n2 n7":           "n[1-3,7]",
		"n01 n02 n007":             "n[01-02,007]",
		"n9 n10 n09":               "n[9,09-10]",
		"n99 n100":                 "n[99-100]",
		"n098 n099 n100":           "n[098-100]",
		"n1 n n1-ipmi n2-ipmi a":   "a,n,n1,n[1-2]-ipmi",
		"r1n1 r1n2 r2n1 r2n2":      "r[1-2]n[1-2]",
		"r1n1 r1n2 r2n1 r3n1 r3n2": "r[2-3]n1,r1n[1-2],r3n2",
		"n1234567890123456789012":  "n1234567890123456789012",
	} {
		if got := Fold(strings.Fields(names)); got != want {
			t.Errorf("Fold(%s) = %s; want %s", names, got, want)
		}
		if names != "" {
			checkRoundTrip(t, strings.Fields(names))
		}
	}
}

type fataler interface{ Fatalf(string, ...any) }

func checkRoundTrip(t fataler, names []string) {
	want := slices.Compact(slices.SortedFunc(slices.Values(names), Compare))
	folded := Fold(names)
	if got, err := Expand(folded, nil); err != nil || !slices.Equal(got, want) {
		t.Fatalf("%v folds to %s, which expands to %v, %v", want, folded, got, err)
	}
}

func TestCompare(t *testing.T) {
	ordered := strings.Fields("a n n-1 n1 n1-b n1a n2 n01 n10 n007 na r2n9 r2n10 r10n1")
	for i, a := range ordered {
		for j, b := range ordered {
			if got := Compare(a, b); got < 0 != (i < j) || got > 0 != (i > j) {
				t.Errorf("Compare(%s, %s) = %d", a, b, got)
			}
		}
	}
	if n := testing.AllocsPerRun(10, func() { Compare("r01n09", "r01n10") }); n != 0 {
		t.Errorf("Compare allocates %v times", n)
	}
}

func FuzzExpand(f *testing.F) {
	for _, seed := range []string{"r[01-04]n[1-9/2]!r02n3", "@rack[1-2]^n1 x", "n[9-3]", "n0[8-11]5&n*"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, expr string) {
		names, err := Expand(expr, testGroups)
		if err != nil && strings.Contains(err.Error(), "\n") {
			t.Fatalf("the error is not one line: %q", err)
		}
		if len(names) > 0 {
			checkRoundTrip(t, names)
		}
	})
}

func BenchmarkExpandAndFold(b *testing.B) {
	for b.Loop() {
		names, err := Expand("r[001-250]n[01-40]", nil)
		if err != nil || Fold(names) != "r[001-250]n[01-40]" {
			b.Fatal(err)
		}
	}
}
