// Package rrdtool_test checks the port's rrdtool, which is built without GLib, against Debian's.
package rrdtool_test

import (
	_ "embed"
	"testing"

	"muster/lab/labtest"
)

//go:embed testdata/session.sh
var session string

func TestFreeBSDRRDtoolAnswersAsDebians(t *testing.T) {
	lab := labtest.FreeBSD(t)
	lab.On(lab.Nodes[0]).Is(t, session, lab.Sh(t, session, "1.2250000000e+01", "invalid DS format"))
}
