package lab_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"muster/lab"
	"muster/lab/labtest"
)

func TestDownSparesADirectoryThatIsNoLab(t *testing.T) {
	precious := filepath.Join(t.TempDir(), "precious")
	if err := os.WriteFile(precious, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := (lab.Lab{Dir: filepath.Dir(precious)}).Down(t.Context()); err == nil {
		t.Error("Down took the directory for a lab")
	}
	if _, err := os.Stat(precious); err != nil {
		t.Error(err)
	}
}

func TestUpClearsAwayACrash(t *testing.T) {
	labtest.Require(t)
	machine := func() string {
		out, _ := exec.Command("sh", "-c", "ip -o link; cat /etc/passwd /etc/hosts; ls /home; wc -l </proc/mounts").Output()
		return string(out)
	}
	before := machine()
	l, binary := lab.Lab{Dir: filepath.Join(t.TempDir(), "lab")}, labtest.Binary(t)
	t.Cleanup(func() { _ = l.Down(t.Context()) })

	crashing := exec.Command(binary, "lab", "up")
	crashing.Env = append(os.Environ(), "MUSTER_LAB="+l.Dir)
	if err := crashing.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(labtest.WaitLimit); l.OnHead(t.Context(), "root", "pgrep", "dnsmasq").Run() != nil; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the lab did not start")
		}
	}
	_, _ = crashing.Process.Kill(), crashing.Wait()
	crashed := l.OuterNetwork()

	options := lab.Options{Binary: binary, Progress: io.Discard}
	if err := l.Up(t.Context(), options); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(crashed); err == nil {
		t.Error("the crashed lab still runs")
	}
	if err := l.Up(t.Context(), options); err == nil || !strings.Contains(err.Error(), "up already") {
		t.Errorf("a second Up gives %v", err)
	}
	if during := machine(); during != before {
		t.Errorf("the machine changed from\n%s\nto\n%s", before, during)
	}
	if err := l.Down(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(l.Dir); err == nil {
		t.Error("the lab's directory is still there")
	}
}
