package story

import (
	"strings"
	"testing"

	"muster/sge-port/accounting"
)

func TestLossesAreNotTakenForRootsQdel(t *testing.T) {
	for name, records := range map[string][]record{
		"with no record":         nil,
		"with qmaster's own one": {{Task: 2, Failed: accounting.EndedBySignal, ExitStatus: 137}},
	} {
		r := reader(t, submission(7, "ada", "1-2:1,y,,solve.sh,,"), "root forced the deletion of job-array task 7.2\n", append(records, record{Task: 1})...)
		if err := r.Paths.NoteLosses([]accounting.Event{
			{Kind: accounting.LostAndRequeued, Time: submitted + 30, ID: 7, Tasks: "1", Text: "n1 was off"},
			{Kind: accounting.LostAndEnded, Time: submitted + 90, ID: 7, Tasks: "2", Text: "n2 restarted"},
			{Kind: accounting.LostAndEnded, Time: submitted + 90, ID: 8, Tasks: "1", Text: "n3 restarted"},
		}); err != nil {
			t.Fatal(err)
		}
		for task, want := range []string{"1 node failure, 1 succeeded", "An earlier run was lost when n1 was off", "It was lost when n2 restarted"} {
			if text := strings.Join(tell(t, r, task).Text, " "); !strings.Contains(text, want) || strings.Contains(text, "root") || strings.Contains(text, "n3") {
				t.Errorf("%s, task %d: got %q, want %q", name, task, text, want)
			}
		}
	}
}
