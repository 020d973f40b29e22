package takeover_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	adminscripts "muster/admin-scripts"
	"muster/lab"
	"muster/lab/labtest"
	"muster/services"
)

// releasedLab is a lab of two nodes that a released muster brought up, with that release's lab scripts.
type releasedLab struct {
	*labtest.Lab
	// runningJob is demo's. It fills r01n01 until finishRunningJob.
	runningJob string
}

// startReleasedLab gives a lab with a running job, still under the released muster. installToday is the upgrade.
func startReleasedLab(t *testing.T, commit string) releasedLab {
	t.Helper()
	labtest.Require(t)
	binary, dir := buildRelease(t, commit), filepath.Join(t.TempDir(), "lab")
	environment := append(os.Environ(), "MUSTER_LAB="+dir)

	// `lab up` leaves the lab running, so this takes it down when its input ends, even if the test is killed.
	down := exec.Command("sh", "-c", `cat >/dev/null; exec "$0" lab down`, binary)
	down.Env, down.SysProcAttr = environment, &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := down.StdinPipe()
	must(t, err)
	must(t, down.Start())
	t.Cleanup(func() {
		if err := errors.Join(lifeline.Close(), down.Wait()); err != nil {
			t.Errorf("the released `lab down`: %v", err)
		}
	})

	up := exec.CommandContext(t.Context(), binary, "lab", "up", "--nodes", "2")
	up.Env = environment
	if out, err := up.CombinedOutput(); err != nil {
		t.Fatalf("the released `lab up`: %v\n%s", err, out)
	}
	l := releasedLab{Lab: labtest.Attach(t, lab.Lab{Dir: dir})}
	demo := l.As(lab.DemoUser)
	l.runningJob = demo.Sh(t, `echo 'echo started; until [ -e finish ]; do sleep 0.2; done; echo finished' |
qsub -terse -N running -q all.q@r01n01 -pe smp 2 -j y -o running.out`)
	demo.Eventually(t, "cat running.out", "started")
	return l
}

// installToday replaces muster and the admin scripts, as a package upgrade does. It applies nothing.
// The lab's own scripts stand for the operating system, and stay the release's.
func (l releasedLab) installToday(t *testing.T) {
	t.Helper()
	binary, err := os.ReadFile(labtest.Binary(t))
	must(t, err)
	l.installProgram(t, "muster", binary)
	l.installPrograms(t, adminscripts.Files)
	// A real head gets the units of new services from apply, or from their packages.
	systemctl, err := os.ReadFile(repository + "/lab/scripts/systemctl")
	must(t, err)
	l.installProgram(t, "systemctl", systemctl)
	for _, definition := range services.All {
		if definition.LabUnits != nil {
			l.installPrograms(t, definition.LabUnits)
		}
	}
}

// installPrograms puts a tree of scripts among the lab's programs.
func (l releasedLab) installPrograms(t *testing.T, programs fs.FS) {
	t.Helper()
	must(t, fs.WalkDir(programs, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		program, err := fs.ReadFile(programs, name)
		must(t, err)
		l.installProgram(t, name, program)
		return nil
	}))
}

// installProgram renames the new file into place, since the old one may be running.
func (l releasedLab) installProgram(t *testing.T, name string, program []byte) {
	t.Helper()
	path := filepath.Join(l.Dir, "bin", name)
	must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path+".new", program, 0o755), os.Chmod(path+".new", 0o755), os.Rename(path+".new", path)))
}

// finishRunningJob lets the running job end, and checks that it ran once, to its end, and is accounted.
func (l releasedLab) finishRunningJob(t *testing.T) {
	t.Helper()
	demo := l.As(lab.DemoUser)
	demo.Sh(t, "qstat -s r; touch finish", "running")
	l.awaitSuccess(t, l.runningJob)
	demo.Is(t, "cat running.out", "started\nfinished")
}

// awaitSuccess waits until a job is accounted, and checks that it has one record, of a good end.
func (l releasedLab) awaitSuccess(t *testing.T, job string) {
	t.Helper()
	l.Eventually(t, "qacct -j "+job, "exit_status")
	l.Is(t, "qacct -j "+job+` | awk '$1 == "failed" || $1 == "exit_status" { print $1, $2 }'`, "failed 0\nexit_status 0")
}
