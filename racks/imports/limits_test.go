package imports

import (
	"strings"
	"testing"
)

func TestNotesPastTheLimitAreCounted(t *testing.T) {
	file, err := Read("f", "2:0:0:0:0:1 n1\n"+strings.Repeat("+\n", maxNotes+7), Options{Site: site})
	notes := file.Notes[2:] // the first two are about the whole file
	if err != nil || len(notes) != maxNotes+1 || notes[maxNotes] != "f: and 7 more notes, past the limit of 1000" {
		t.Errorf("got %d notes and %v", len(notes), err)
	}
}

func TestAliasesWithinTheLimitAreFollowed(t *testing.T) {
	got := describe(`nodes:
  n1: &first
    profiles: [gpu]
    network devices: {a: {hwaddr: "2:0:0:0:0:1"}}
  n2:
    <<: *first
    network devices: {a: {hwaddr: "2:0:0:0:0:2"}}
`)
	if want := "2 n1|2:0:0:0:0:1||gpu\n5 n2|2:0:0:0:0:2||gpu"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
