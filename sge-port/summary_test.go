package sge

import (
	"os"
	"testing"

	"muster/racks"
)

func TestEveryNodeIsRecordedOnceAllImagesChargeForSlots(t *testing.T) {
	site := &racks.Site{}
	site.State.Dir = t.TempDir()
	for _, step := range []struct{ image, has, want string }{
		{"storage", "bin", "TRUE"},
		{"new", "usr/local/sge/util/execd-charges-slots", "FALSE"},
		{"old", "usr/local/sge/bin", "TRUE"},
	} {
		if err := os.MkdirAll(site.State.ImageRoot(step.image, step.has), 0o755); err != nil {
			t.Fatal(err)
		}
		site.Nodes = append(site.Nodes, &racks.Node{Resolved: racks.Resolved{Image: step.image}})
		if got := environments(site)["mpi"].get("accounting_summary"); got != step.want {
			t.Errorf("with the image %s too, accounting_summary is %s", step.image, got)
		}
	}
}
