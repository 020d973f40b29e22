package labtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"muster/lab"
	"muster/racks"
)

// SetMachine gives a QEMU machine one of start-qemu's settings, for each time that it is switched on until the test ends.
func (l *Lab) SetMachine(t *testing.T, mac racks.MAC, setting, value string) {
	t.Helper()
	file := fmt.Sprintf("/run/lab/qemu/%s.%s", setting, lab.MachineID(mac))
	l.Outer().Sh(t, "echo "+value+" >"+file)
	t.Cleanup(func() { l.Outer().Sh(t, "rm -f "+file) })
}

// Missing gives those of wants that the text lacks.
func Missing(text string, wants ...string) []string {
	return slices.DeleteFunc(slices.Clone(wants), func(want string) bool { return strings.Contains(text, want) })
}
