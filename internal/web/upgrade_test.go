package web_test

import (
	"encoding/json"
	"errors"
	"os"
	"testing"
	"time"

	"muster/internal/ops/upgrade"
	"muster/internal/web"
)

func TestUpgradeProgress(t *testing.T) {
	site := madeUp(t, 0, "[services]\nscheduler = false\nganglia = false\ngmetad = false\nnagios = false\n").Site
	site.Head.State = t.TempDir()
	progress := upgrade.Progress{Image: "next", Phase: upgrade.Rolling, Started: time.Now(), Nodes: []*upgrade.Node{
		{Name: "n1", State: upgrade.Upgraded}, {Name: "n2", State: upgrade.Draining}, {Name: "n3", State: upgrade.Draining},
	}}
	afterSaving := func(cut int) visitor {
		data, err := json.Marshal(progress)
		err = errors.Join(err, os.MkdirAll(site.State.Upgrade(), 0o755), os.WriteFile(site.State.Upgrade("progress.json"), data[cut:], 0o644))
		if err != nil {
			t.Fatal(err)
		}
		return visit(t, web.Read(t.Context(), site))
	}
	v := afterSaving(0)
	v.get("/", 200, "Upgrade to next: rolling", "1 of 3 nodes", "draining · 2", "n[2-3]", "was interrupted")
	v.get("/metrics", 200, `muster_upgrade_nodes{image="next",stage="draining"} 2`)

	progress.Phase, progress.Reason = upgrade.RolledBack, "the canary did not boot"
	v = afterSaving(0)
	v.get("/", 200, "!Upgrade to")
	v.get("/images", 200, "rolled back", "the canary did not boot", "!was interrupted")

	afterSaving(1).get("/api/upgrade", 503, "progress.json")
}
