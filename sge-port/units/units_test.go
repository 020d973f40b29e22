package units

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestReading(t *testing.T) {
	for text, want := range map[string]float64{"2k": 2000, "2K": 2048, "1.5G": 3 << 29, "7": 7, "INFINITY": 0, "inf": 0, "": 0, "G": 0} {
		if got := Amount(text); got != want {
			t.Errorf("Amount(%q) = %v, want %v", text, got, want)
		}
	}
	for text, want := range map[string]time.Duration{"90": 90 * time.Second, "1::": time.Hour, "0:90:0": 90 * time.Minute, "2:00:00:01": 48*time.Hour + time.Second, "INFINITY": 0, "99999999999": longest} {
		if got := Duration(text); got != want {
			t.Errorf("Duration(%q) = %v, want %v", text, got, want)
		}
	}
}

func TestSpan(t *testing.T) {
	for seconds, want := range map[int]string{-1: "0 s", 59: "59 s", 60: "1 min", 3599: "59 min 59 s", 7260: "2 h 1 min", 47 * 3600: "47 h", 75 * 3600: "3 days 3 h"} {
		if got := Span(time.Duration(seconds) * time.Second); got != want {
			t.Errorf("%d seconds are %q, want %q", seconds, got, want)
		}
	}
}

func TestFoldedTasksAreTheSameTasks(t *testing.T) {
	if got := FoldTasks([]int{1, 2, 3, 5, 7, 9, 20, 30}); got != "1-3,5-9:2,20,30" {
		t.Error(got)
	}
	for seed := range 200 {
		tasks := rapid.SliceOfDistinct(rapid.IntRange(1, 30), rapid.ID).Example(seed)
		slices.Sort(tasks)
		folded := FoldTasks(tasks)
		for task := range 32 {
			if folded.Has(task) != slices.Contains(tasks, task) || folded.Len() != len(tasks) {
				t.Fatalf("%v folds to %s", tasks, folded)
			}
		}
	}
}
