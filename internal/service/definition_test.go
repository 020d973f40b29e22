package service_test

import (
	"strings"
	"testing"

	"muster/internal/service"
)

// definitions reads words such as "a:b,c", which says that a comes after b and c.
func definitions(words string) (list []service.Definition) {
	for word := range strings.FieldsSeq(words) {
		name, after, _ := strings.Cut(word, ":")
		list = append(list, service.Definition{Name: name, After: strings.Fields(strings.ReplaceAll(after, ",", " "))})
	}
	return list
}

func TestSortMovesOnlyWhatItMust(t *testing.T) {
	for words, want := range map[string]string{
		"":                "",
		"c a b":           "c a b",
		"a:b b c":         "b a c",
		"a:b b:c c":       "c b a",
		"a:b,c b:d c:d d": "d b c a",
	} {
		sorted, err := service.Sort(definitions(words))
		var names []string
		for _, definition := range sorted {
			names = append(names, definition.Name)
		}
		if got := strings.Join(names, " "); got != want || err != nil {
			t.Errorf("%q sorts as %q, %v; want %q", words, got, err, want)
		}
	}
}

func TestSortNamesTheFault(t *testing.T) {
	for words, want := range map[string]string{
		"a b a":       "two services are named a",
		"a:b b:typo":  "b comes after typo",
		"a:a":         "a after a",
		"a:b b:c c:a": "a after b after c after a",
	} {
		if _, err := service.Sort(definitions(words)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", words, err, want)
		}
	}
}
