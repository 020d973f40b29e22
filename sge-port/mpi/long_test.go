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

// If mpirun ended before its daemons, Grid Engine would kill them and count the job as failed.
func TestLongOpenMPIWaitsForItsDaemons(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	needMPI(t, l, "openmpi")
	bin := mpiBin("openmpi")
	demo, dir := l.JobDirectory(t, "demo")
	demo.Sh(t, `printf '%s\n' '#!/bin/sh' '`+bin+`/orted "$@"' 'sleep 8' 'touch `+dir+`/ended' >slow-daemon; chmod +x slow-daemon`)
	for program, status := range map[string]string{bin + "/mpi-hello": "0", "false": "1"} {
		job := demo.Sh(t, "rm -f ended; qsub -terse -N slow -cwd -j y -b y -pe mpi 4 "+bin+"/mpirun --launch-agent "+dir+"/slow-daemon "+program)
		l.Eventually(t, "qstat -j "+job+" 2>&1 || true", "do not exist")
		l.Eventually(t, "qacct -j "+job+` | awk '$1 == "failed" || $1 == "exit_status" { print $1, $2 }' | tail -n 2 | xargs`,
			"failed 0 exit_status "+status)
		demo.Sh(t, "cat slow.o"+job+"; ls ended")
		l.Is(t, "grep 'task "+job+`\.1 .*failed' /var/spool/gridengine/qmaster/messages || true`, "")
	}
}
