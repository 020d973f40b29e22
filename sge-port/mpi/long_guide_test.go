package mpi_test

import (
	"os"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"muster/docs/examples"
	"muster/internal/portal/portaltest"
	"muster/lab"
	"muster/lab/labtest"
)

// crossCompile is the cc that the image lacks. It sees the image's /usr/local as its own, so its arguments need no change.
const crossCompile = `root=/run/lab/machines/head/var/lib/muster/images/` + lab.Image + `/root
mount --bind $root/usr/local /usr/local
cc() { clang-19 --target=x86_64-unknown-freebsd --sysroot=$root --ld-path=/usr/bin/ld.lld-19 "$@"; }`

// build runs the guide's build.sh on a node, where cc only records its arguments. The cross compiler then carries them out.
func build(t *testing.T, l *labtest.Lab, user labtest.Shell, name string) {
	arguments := user.Sh(t, `mkdir -p recorder; printf '%s\n' '#!/bin/sh' 'printf "%s\n" "$@" >arguments' >recorder/cc; chmod +x recorder/cc
		timeout 240 qrsh -now no -N build -cwd 'PATH=$PWD/recorder:$PATH sh build.sh `+name+`'; cat arguments`, "-lmpi")
	t.Logf("mpicc ran: cc %s", strings.ReplaceAll(arguments, "\n", " "))

	work, program := t.TempDir(), "/hello-"+name
	if err := os.CopyFS(work, examples.Files); err != nil {
		t.Fatal(err)
	}
	l.Through("unshare", "--mount").Sh(t, crossCompile+"\ncd "+work+"; cc "+shellescape.QuoteCommand(strings.Split(arguments, "\n")))
	l.Put(t, work+program, user.Sh(t, "pwd")+program)
}

// commands gives those that the guide shows under a heading.
func commands(t *testing.T, guide *labtest.Guide, heading string) (script string) {
	for line := range strings.Lines(strings.Join(guide.Blocks(t, heading), "")) {
		if command, isCommand := strings.CutPrefix(line, "$ "); isCommand {
			script += command
		}
	}
	return script
}

func TestLongAUserFollowsTheGuide(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	needMPI(t, l, "openmpi")
	guide := labtest.ReadGuide(t, "../../docs/user-guide.md")
	guide.Substitute(t, "qrsh -now no -cwd sh build.sh openmpi", "true", "the image has no compiler")
	guide.Substitute(t, "qsub -sync", "timeout 600 qsub -sync", "a job that never starts must not hang the test")
	t.Cleanup(func() {
		l.Eventually(t, "qdel -u demo >/dev/null || true; qstat -u demo | grep . || { rm -r ~demo/examples ~demo/muster-jobs; echo clean; }", "clean")
	})
	l.As("demo").Sh(t, "cd; "+commands(t, guide, "Using the cluster"))
	demo, portal := l.As("demo").After("cd ~/examples"), portaltest.Start(t, l, "demo")

	t.Run("Open MPI by qsub", func(t *testing.T) {
		build(t, l, demo, "openmpi")
		demo.Sh(t, commands(t, guide, "MPI"), "of 4 on r01n01", "of 4 on r01n02")
	})
	t.Run("MPICH from the portal", func(t *testing.T) {
		build(t, l, demo, "mpich")
		job := portal.Submit(t, "mpi", map[string]string{"mpi": "mpich", "program": "examples/hello-mpich"})
		portal.Await(t, "jobs/"+job, "It ended normally", "r01n[01-02]", "of 4 on r01n01", "of 4 on r01n02")
	})
	t.Run("muster job says why a job was killed", func(t *testing.T) {
		t.Log(demo.Sh(t, commands(t, guide, "What happened to a job"), "it was killed at its limit, h_rt=0:00:03", "such as -l h_rt=0:00:06", "/examples/sleep.o"))
	})
}
