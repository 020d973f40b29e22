package services_test

import (
	"strings"
	"testing"

	"muster/services"
)

func TestBeforeListsIndirectNeedsInOrder(t *testing.T) {
	plan := services.Plan{Steps: []services.Step{
		{Name: "hosts"},
		{Name: "time"},
		{Name: "users"},
		{Name: "settings", After: []string{"users", "hosts"}},
		{Name: "scheduler", After: []string{"settings", "hosts", "unwanted"}},
		{Name: "nagios", After: []string{"hosts"}},
	}}
	for name, want := range map[string]string{
		"hosts": "", "nagios": "hosts", "settings": "hosts users", "scheduler": "hosts users settings", "unwanted": "",
	} {
		var names []string
		for _, step := range plan.Before(name) {
			names = append(names, step.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("before %s come %q, want %q", name, got, want)
		}
	}
}
