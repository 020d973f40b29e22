package health

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// sense asks the sensor twice, on a node whose /etc and df are the given files, and gives its output.
func sense(t *testing.T, files map[string]string, env ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"sensor", "probe"} {
		files[name] = string(script("node/"+name, "").Data)
	}
	files["fstab"] = "head:/home /home nfs rw 0 0\n"
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.Command("sh", filepath.Join(dir, "sensor"))
	command.Env, command.Stdin = append(env, "HOST=n1", "MUSTER_ETC="+dir), strings.NewReader("\n\nquit\n\n")
	out, err := command.Output()
	if err != nil || strings.Count(string(out), "\nend\n") != 2 {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

// df gives rc.conf lines that make df answer as FreeBSD's does.
func df(freeKiB, percent, inodePercent int) string {
	return fmt.Sprintf(`df() { echo Filesystem; case $1 in -i) echo "/dev/ufs/x 9 9 9 1%% 5 5 %d%% $2" ;; *) echo "/dev/ufs/x 9 9 %d %d%% $2" ;; esac; }`+"\n", inodePercent, freeKiB, percent)
}

func TestSensor(t *testing.T) {
	sound, noDisk := df(5000, 50, 3), "state=ram\nreason=there is no fixed disk\n"
	for _, c := range []struct{ name, settings, diskprep, want string }{
		{"sound", sound, "state=ok\ndisk=null\n", "ok"},
		{"no disk", sound, noDisk, "[disk] runs in RAM: there is no fixed disk"},
		{"diskless by design", sound + "muster_health_diskless=YES", noDisk, "ok"},
		{"ignored", sound + "muster_health_ignore='full disk'", noDisk, "ok"},
		{"disk gone", sound, "state=ok\ndisk=ada99\n", "[disk] ada99 has gone since boot"},
		{"past the reserve", df(-40, 108, 3) + "diskprep_partitions='swap:1:1:1 /var:1:1:1 /scratch:rest:1:0'", "state=ok\ndisk=null\n", "[full] /var is 108% full [full] /tmp is 108% full [full] /scratch is 108% full"},
		{"a large disk with space left", df(50<<20, 97, 3), "state=ok\ndisk=null\n", "ok"},
		{"no inodes", df(5000, 50, 100), "state=ok\ndisk=null\n", "[full] /var is out of inodes [full] /tmp is out of inodes"},
	} {
		if out := sense(t, map[string]string{"rc.conf.local": c.settings, "muster/diskprep.status": c.diskprep}); !strings.Contains(out, "n1:muster_health:"+c.want+"\n") {
			t.Errorf("%s: want %q in\n%s", c.name, c.want, out)
		}
	}
}

func TestAHungMountIsAFaultAndIsProbedOnce(t *testing.T) {
	marks := t.TempDir()
	hang := fmt.Sprintf(`boot_mounts=/home muster_health_ignore=full
df() { echo tried >>%s/tries; while [ -d %[1]s ]; do sleep 0.2; done; }`, marks)
	out := sense(t, map[string]string{"rc.conf.local": hang}, "MUSTER_PROBE_SECONDS=5")
	if strings.Count(out, "n1:muster_faults:1\nn1:muster_health:[mount] /home does not answer\n") != 2 {
		t.Error(out)
	}
	if tries, _ := os.ReadFile(filepath.Join(marks, "tries")); string(tries) != "tried\n" {
		t.Errorf("probes: %q", tries)
	}
}

func TestNagiosDistrustsAnOldSurvey(t *testing.T) {
	for _, c := range []struct {
		life   time.Duration
		node   string
		status int
	}{{time.Hour, "n1", 2}, {time.Hour, "n10", 0}, {time.Hour, "n2", 3}, {-time.Hour, "n10", 3}} {
		command := exec.Command("sh", "check_health.sh", "/dev/stdin", c.node)
		command.Stdin = strings.NewReader(fmt.Sprintln(time.Now().Add(c.life).Unix()) + "n10 0 OK\nn1 2 CRITICAL - full\n")
		if out, _ := command.Output(); command.ProcessState.ExitCode() != c.status {
			t.Errorf("%+v: %s", c, out)
		}
	}
}
