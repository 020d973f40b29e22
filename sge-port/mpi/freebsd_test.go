// Package mpi_test runs the MPI packages under Grid Engine on the lab's FreeBSD nodes.
package mpi_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"muster/lab/labtest"
)

// rankConnections counts the ends of TCP connections that join a node's ranks to each other, and to other nodes.
const rankConnections = `sockstat -4c | awk '$2 ~ /^mpi-hello/ { own[$6]; peers[$7]; sub(/:.*/, "", $6); sub(/:.*/, "", $7); if ($6 != $7) between++ }
	END { for (peer in peers) if (peer in own) within++; print "within", within + 0, "between", (between ? "some" : 0) }'`

// sharedMemory prints "none" once no file or segment that ranks could share is left on the node.
const sharedMemory = `{ find /tmp /var/tmp -name 'mpich_shar*' -o -name 'vader_segment*' -o -name 'ompi.*'
	ipcs -m | grep demo; posixshmcontrol ls | grep demo; } | grep . || echo none`

func mpiBin(name string) string { return "/usr/local/mpi/" + name + "/bin" }

func TestFreeBSDMPICHIsTightlyIntegrated(t *testing.T) {
	checkTightIntegration(t, labtest.FreeBSD(t), "mpich")
}

func checkTightIntegration(t *testing.T, lab *labtest.Lab, name string) {
	bin := mpiBin(name)
	// Asking for every slot puts ranks on both nodes.
	ranks := 0
	for _, slots := range strings.Fields(lab.Sh(t, `qstat -f | awk '/@/ { split($3, n, "/"); print n[3] }'`)) {
		count, err := strconv.Atoi(slots)
		if err != nil {
			t.Fatal(err)
		}
		ranks += count
	}
	submit := func(t *testing.T, seconds int) (job, output string) {
		job = lab.As("demo").Sh(t, fmt.Sprintf("cd; qsub -terse -N %s -j y -b y -l h_vmem=400M -pe mpi %d %s/mpiexec %[3]s/mpi-hello -c %d",
			name, ranks, bin, seconds))
		t.Cleanup(func() { _, _ = lab.Try("qdel " + job + " || true; rm ~demo/" + name + ".*o" + job) })
		output = "cat ~demo/" + name + ".o" + job
		for rank := range ranks {
			lab.Eventually(t, output, fmt.Sprintf("rank %d has CPUs ", rank))
		}
		return job, output
	}

	t.Run("ranks on every node are accounted", func(t *testing.T) {
		const seconds = 2
		job, output := submit(t, seconds)
		lab.Eventually(t, "qstat -j "+job+" 2>&1 || true", "do not exist")
		printed := lab.Sh(t, output)
		for _, node := range lab.Nodes {
			if !strings.Contains(printed, " on "+node) {
				t.Errorf("no rank ran on %s:\n%s", node, printed)
			}
		}
		// The first node's ranks alone would come to little over half of this.
		lab.Eventually(t, fmt.Sprintf(`qacct -j %s | awk '$1 == "cpu" { sum += $2 } END { print (sum >= %d ? "enough" : sum) }'`,
			job, ranks*seconds), "enough")
		if failed := regexp.MustCompile(`(?m)^(exit_status|failed) +[1-9].*`).FindString(lab.Sh(t, "qacct -j "+job)); failed != "" {
			t.Errorf("%s\n%s", failed, printed)
		}
	})

	t.Run("ranks use TCP only between nodes, and qdel leaves nothing of them", func(t *testing.T) {
		job, _ := submit(t, 3600)
		const count = `echo "[$(ps -U demo -o comm= | grep -c mpi-hello)]"`
		for _, node := range lab.Nodes {
			lab.On(node).Sh(t, "pgrep -U demo mpi-hello")
			lab.On(node).Is(t, rankConnections, "within 0 between some")
		}
		lab.As("demo").Sh(t, "qdel "+job)
		for _, node := range lab.Nodes {
			lab.On(node).Eventually(t, count, "[0]")
			lab.On(node).Eventually(t, "set +e; "+sharedMemory, "none")
		}
		lab.Eventually(t, "qstat -j "+job+" 2>&1 || true", "do not exist")
	})
}
