package mpi_test

import (
	"fmt"
	"os"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

// launchOptions are one MPI's ways to say the same things.
type launchOptions struct{ name, bindTo, oversubscribe, tcpOnly string }

// rankCPUs reads the output of mpi-hello -c, and prints each rank's CPUs in the order of the ranks.
const rankCPUs = `awk '$3 == "has" { print $2, $5 }' | sort -n | cut -d' ' -f2 | xargs`

// The shared lab's nodes have one CPU, so this has a node of its own.
func TestLongRanksOfOneNode(t *testing.T) {
	labtest.Long(t)
	l := labtest.Start(t, lab.Options{Nodes: 1,
		FreeBSD: lab.FreeBSD{Sets: os.Getenv("FREEBSD_SETS"), Packages: os.Getenv("PACKAGES"), MemoryMB: 1024, CPUs: 4}})
	l.Sh(t, "muster node set "+l.Nodes[0]+" cores=4")
	for _, mpi := range []launchOptions{
		{"mpich", "-bind-to", "", "-genv MPIR_CVAR_NOLOCAL 1"},
		{"openmpi", "--bind-to", "--oversubscribe", "--mca btl self,tcp"},
	} {
		t.Run(mpi.name, func(t *testing.T) {
			needMPI(t, l, mpi.name)
			t.Run("binding", func(t *testing.T) { checkBinding(t, l, mpi) })
			t.Run("shared memory", func(t *testing.T) { checkSharedMemory(t, l, mpi) })
		})
	}
}

// helloJob gives the command that submits mpi-hello -c, whose output goes to the file out.
func helloJob(mpi launchOptions, qsubOptions, mpirunOptions, after string) string {
	return fmt.Sprintf("rm -f out; echo '%s/mpirun %s %[1]s/mpi-hello -c %[3]s' | qsub -terse -cwd -j y -o out %s",
		mpiBin(mpi.name), mpirunOptions, after, qsubOptions)
}

func checkBinding(t *testing.T, l *labtest.Lab, mpi launchOptions) {
	demo, _ := l.JobDirectory(t, "demo")
	check := func(slots, options, want string) {
		t.Helper()
		out := demo.Sh(t, helloJob(mpi, "-sync y -pe smp "+slots, options, "")+" || { cat out; exit 1; }; cat out")
		if got := demo.Sh(t, "<out "+rankCPUs); got != want {
			t.Errorf("mpirun %s in %s slots: the ranks have CPUs %q, want %q:\n%s", options, slots, got, want, out)
		}
	}
	check("4", "-np 2", "0,1 2,3")
	check("3", "-np 2", "0,1 1,2")

	demo.Sh(t, helloJob(mpi, "-pe smp 2", "-np $NSLOTS", "; sleep 3600"))
	demo.Eventually(t, "echo [$(<out "+rankCPUs+")]", "[0 1]")
	// The jobs below run beside that one.
	check("2", "-np $NSLOTS", "2 3")
	check("2", "-np 1", "2,3")
	check("2", "-np 3 "+mpi.oversubscribe, "2,3 2,3 2,3")
	check("2", "-np 2 "+mpi.bindTo+" none", "2,3 2,3")
	check("2", "-np 1 "+mpi.bindTo+" core", "2")
	check("2", "-np 2 "+mpi.bindTo+" hwthread", "2 3")
}

func checkSharedMemory(t *testing.T, l *labtest.Lab, mpi launchOptions) {
	demo, _ := l.JobDirectory(t, "demo")
	node := l.On(l.Nodes[0])
	for options, want := range map[string]string{"": "within 0 between 0", mpi.tcpOnly: "within 2 between 0"} {
		job := demo.Sh(t, helloJob(mpi, "-pe smp 2 -l h_rss=100M", "-np 2 "+options, "3600"))
		demo.Eventually(t, "grep -c has out", "2")
		node.Is(t, rankConnections, want)
		demo.Sh(t, "qdel "+job)
		l.Eventually(t, "qstat -j "+job+" 2>&1 || true", "do not exist")
		node.Eventually(t, "set +e; "+sharedMemory, "none")
	}
}
