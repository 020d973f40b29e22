package auto

import (
	"muster/internal/ops/auto/round"
	"muster/internal/ops/burnin"
	"muster/internal/ops/maintenance"
)

// steps run in this order. Each looks at the site's settings to see whether it is wanted.
var steps = []struct {
	name string
	run  round.Step
}{
	{"burn-in", burnin.Step},
	{"maintenance", maintenance.Step},
}
