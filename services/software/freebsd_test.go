package software_test

import (
	"testing"

	"muster/lab/labtest"
)

// The lab's image has no compiler, Open MPI or PVM, so the MPI example runs the package's own program.
func TestFreeBSDRunsTheGuidesExamples(t *testing.T) {
	lab := labtest.FreeBSD(t)
	demo := lab.As("demo")
	t.Cleanup(func() { demo.Sh(t, "rm -r examples") })
	demo.Sh(t, "cp -R /usr/local/share/examples/muster examples")
	const qsub = "cd examples; timeout 240 qsub -sync y "

	demo.Sh(t, qsub+"serial.sh; cat serial.out", "the sum is 500500")
	demo.Sh(t, qsub+"array.sh; cat array.3.out", "3 squared is 9")
	demo.Sh(t, qsub+"-pe mpi 4 mpi.sh mpich mpi-hello; cat mpi.out", "of 4 on r01n01", "of 4 on r01n02")
	demo.Sh(t, "timeout 240 sh examples/interactive.sh uname", "FreeBSD")
}
