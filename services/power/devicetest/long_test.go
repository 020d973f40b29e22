package devicetest

import (
	"path/filepath"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

func TestLongDevicesFromAFreeBSDHead(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	packages, _ := filepath.Glob(filepath.Join(l.Dir, "packages", "powerman-*.pkg"))
	if len(packages) == 0 {
		t.Skip("needs the package powerman: run `make packages`")
	}
	l.Outer().Sh(t, "ip route replace local "+devices+" dev lo")
	t.Cleanup(func() { l.Outer().Sh(t, "ip route delete local "+devices+" dev lo") })
	l.Sh(t, "mkdir -p "+scratch+"; route -q add "+devices+" "+lab.OuterAddress)
	t.Cleanup(func() { l.Sh(t, "route -q delete "+devices+"; rm -r "+scratch) })
	h := head{l}
	l.Put(t, packages[0], scratch+"/powerman.pkg")
	l.Sh(t, "tar -xpf "+scratch+"/powerman.pkg -C / --exclude '+*' -s '|^/||S'")
	t.Cleanup(func() { l.Sh(t, "rm -r /usr/local/sbin/powermand "+l.HeadPlatform().PowermanDevices) })

	for name, test := range map[string]func(*testing.T, head){
		"Redfish": testSeveralSystems, "a slow Redfish BMC": testSlowBMC,
		"powerman": func(t *testing.T, h head) {
			testPowerman(t, powerman{head: h, scripts: l.HeadPlatform().PowermanDevices})
		},
	} {
		t.Run(name, func(t *testing.T) { t.Parallel(); test(t, h) })
	}
}
