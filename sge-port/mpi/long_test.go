package mpi_test

import (
	"testing"

	"muster/lab/labtest"
)

func needMPI(t *testing.T, l *labtest.Lab, name string) {
	if !l.ImageHas("usr/local/mpi/" + name) {
		t.Skipf("the lab's image has no %s; `make test-long` builds its package", name)
	}
}

func TestLongOpenMPIIsTightlyIntegrated(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	needMPI(t, l, "openmpi")
	checkTightIntegration(t, l, "openmpi")
}
