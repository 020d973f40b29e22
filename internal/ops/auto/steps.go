package auto

import (
	"muster/internal/ops/auto/blackhole"
	"muster/internal/ops/auto/lostjobs"
	"muster/internal/ops/auto/repair"
	"muster/internal/ops/auto/round"
	"muster/internal/ops/burnin"
	"muster/internal/ops/checks"
	"muster/internal/ops/maintenance"
	"muster/internal/ops/powersave"
)

// steps run in this order. Each looks at the site's settings to see whether it is wanted.
var steps = []struct {
	name string
	run  round.Step
}{
	// A repaired node is tested only once its lost jobs have freed its slots.
	{"lost jobs", lostjobs.Step},
	{"repair", repair.Step},
	{"black holes", blackhole.Step},
	{"burn-in", burnin.Step},
	{"maintenance", maintenance.Step},
	{"checks", checks.Step},
	{"power saving", powersave.Step},
}
