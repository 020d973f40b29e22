package takeover_test

import "testing"

// A release's files name no MACs, and the rename comes before today's muster has ever applied.
func TestAReleasesDrainSurvivesARename(t *testing.T) {
	t.Parallel()
	forEachRelease(t, func(t *testing.T, commit string) {
		l := startReleasedLab(t, commit)
		l.Sh(t, `muster drain r01n02 -r 'bad DIMM'; echo own | muster power password r01n02
mkdir -p /var/lib/muster/outage; echo '{"were_off":["r01n02"]}' >/var/lib/muster/outage/outage.json`)
		l.installToday(t)
		l.Sh(t, "muster node set r01n02 name=spare; muster node add 02:00:00:00:00:2a --name r01n02")
		l.Is(t, "qselect -qs d", "all.q@spare")
		l.Sh(t, "muster status spare", "bad DIMM")
		l.Is(t, "muster health history | awk '/bad DIMM/ { print $3 }'", "spare")
		l.Is(t, "cd /var/lib/muster/secrets/bmc; grep -r . --exclude=default", "spare:own")
		// Neither has a BMC, so `outage end` names the one that it would have started, and does not wait for it.
		l.Sh(t, "muster outage end", "r01n02: no bmc or outlet")
		l.finishRunningJob(t)
	})
}
