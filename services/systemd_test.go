package services

import (
	"slices"
	"strings"
	"testing"

	"muster/internal/service"
)

func TestDropInsStartDaemonsInThePlansOrder(t *testing.T) {
	daemons := func(names ...string) service.Service { return service.Service{Daemons: names} }
	plan := Plan{Steps: []Step{
		{Name: "munge", Service: daemons("munged")},
		{Name: "settings", After: []string{"munge"}},
		{Name: "scheduler", After: []string{"settings"}, Service: daemons("qmaster")},
		{Name: "nfs", Service: daemons("rpcbind", "ganesha")},
	}}.withDropIns("/units")

	var got []string
	for _, file := range plan.Steps[0].Files {
		got = append(got, file.Path)
		for line := range strings.Lines(string(file.Data)) {
			if strings.HasPrefix(line, "After=") {
				got = append(got, strings.TrimSpace(line))
			}
		}
	}
	want := []string{
		"/units/munged.service.d/muster.conf",
		"/units/qmaster.service.d/muster.conf", "After=munged.service",
		"/units/rpcbind.service.d/muster.conf",
		"/units/ganesha.service.d/muster.conf", "After=rpcbind.service",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for _, step := range plan.Steps {
		if waits := slices.Contains(step.After, Systemd); waits != (len(step.Daemons) > 0) {
			t.Errorf("%s comes after %q", step.Name, step.After)
		}
	}
}
