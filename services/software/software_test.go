package software_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"muster/lab/labtest"
)

var number = regexp.MustCompile(`r01n0[12]|Job [0-9]+`)

// followGuide runs the guide's commands in one shell, and looks for each line of output that it shows.
func followGuide(t *testing.T, user labtest.Shell) {
	guide, err := os.ReadFile("../../docs/user-guide.md")
	if err != nil {
		t.Fatal(err)
	}
	var script string
	var shown []string
	for line := range strings.Lines(string(guide)) {
		if command, isCommand := strings.CutPrefix(line, "    $ "); isCommand {
			script += strings.Replace(command, "qsub -sync", "timeout 240 qsub -sync", 1)
		} else if strings.HasPrefix(line, "    ") {
			shown = append(shown, line[4:])
		}
	}
	out, err := user.Try(script)
	if err != nil || len(shown) < 8 {
		logs, _ := user.Try("tail examples/*.out")
		t.Fatalf("%v, with %d lines to look for\n%s\n%s", err, len(shown), out, logs)
	}
	for _, line := range shown {
		if !strings.Contains(number.ReplaceAllString("\n"+out+"\n", "N"), number.ReplaceAllString("\n"+line, "N")) {
			t.Errorf("the guide shows %q, but its commands printed:\n%s", line, out)
		}
	}
}

func TestANewUser(t *testing.T) {
	for _, program := range []string{"mpicc.openmpi", "mpicc.mpich", "pvmd"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("needs the packages of tools/debian/users.list: %v", err)
		}
	}
	t.Parallel()
	lab := labtest.New(t, 2)
	lab.Sh(t, "muster user add ada")
	ada := lab.As("ada")

	t.Run("follows the guide", func(t *testing.T) {
		followGuide(t, ada)
		ada.Sh(t, "cat examples/mpi.out", "on r01n01", "on r01n02")
		ada.Sh(t, "cat examples/pvm.out", "on r01n01", "on r01n02")
		for _, node := range lab.Nodes {
			lab.On(node).Eventually(t, "pgrep -u ada || echo nothing is left", "nothing is left")
		}
	})
	t.Run("sees the examples on the web page", func(t *testing.T) {
		lab.Sh(t, "setsid muster web --interval 1s </dev/null >/run/web.log 2>&1 &")
		// Held, since they would end between two looks.
		ada.Sh(t, "cd examples; qsub -h serial.sh; qsub -h array.sh; qsub -h -pe mpi 4 mpi.sh openmpi ./hello-openmpi; qsub -h -pe pvm 4 pvm.sh")
		for _, job := range []string{"serial.sh", "array.sh", "mpi.sh", "pvm.sh"} {
			lab.Eventually(t, "curl -sS --noproxy '*' http://127.0.0.1:8080/queue", job)
		}
		ada.Sh(t, "qdel -u ada")
	})
	t.Run("chooses the other MPI", func(t *testing.T) {
		ada.Sh(t, `cd examples; qrsh -now no -cwd sh build.sh mpich
			timeout 240 qsub -sync y -o mpich.out -pe mpi 4 mpi.sh mpich ./hello-mpich; cat mpich.out`, "of 4 on r01n01", "of 4 on r01n02")
		ada.Sh(t, `qrsh -now no '. /etc/profile.d/use.sh; use mpich; mpirun --version; use openmpi; mpirun --version'`, "HYDRA", "open-mpi.org")
	})
	t.Run("runs what the admin put in the tree", func(t *testing.T) {
		lab.Sh(t, `cd /home/apps; mkdir -p bin solver/2.1/bin
			printf '#!/bin/sh\necho "$0 with $LICENCE"\n' | tee bin/tool >solver/2.1/bin/solve
			echo 'export LICENCE=$APP/key' >solver/2.1/env.sh
			chmod -R a+rx .`)
		ada.Sh(t, `qrsh -now no '. /etc/profile.d/use.sh; tool; use; use solver/2.1; solve'`,
			"/home/apps/bin/tool", "\nsolver/2.1\n", "/home/apps/solver/2.1/bin/solve with /home/apps/solver/2.1/key")
		ada.Fails(t, ". /etc/profile.d/use.sh; use lam", `has no "lam", only: mpich openmpi solver/2.1`)
		ada.Fails(t, "touch /home/apps/mine", "denied")
	})
	t.Run("a tree that nodes do not mount is refused", func(t *testing.T) {
		lab.Fails(t, `printf '[software]\ntree = "/usr/aero"\n' >>/etc/muster/cluster.toml; muster apply`, "/usr/aero is in no [[mounts]]")
		lab.Sh(t, `printf '[[mounts]]\npath = "/usr/aero"\nread_only = true\n' >>/etc/muster/cluster.toml
			muster apply; test -d /usr/aero; . /etc/profile.d/use.sh; echo "in $APPS"`, "in /usr/aero")
	})
}
