package nagios_test

import (
	"testing"

	"muster/lab/labtest"
)

func TestFreeBSDNodesAreGreen(t *testing.T) {
	lab := labtest.FreeBSD(t)
	lab.Is(t, "nagios-checks >/run/checks; cut -c 1-16 /run/checks | xargs",
		"r01n01 execd r01n01 health r01n01 ping r01n01 ssh r01n02 execd r01n02 health r01n02 ping r01n02 ssh")
}
