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

// fakeNode is a directory that stands for a FreeBSD node's /etc, with programs of its own in bin.
type fakeNode struct {
	*testing.T
	dir string
}

func newFakeNode(t *testing.T) fakeNode {
	n := fakeNode{t, t.TempDir()}
	for _, name := range []string{"sensor", "probe", "run-check", "smart", "mca"} {
		// The scripts set their PATH.
		n.write("muster/health/"+name, strings.ReplaceAll(string(script("node/"+name, "").Data), "\nPATH=", "\nPATH="+n.dir+"/bin:"))
	}
	n.write("fstab", "")
	n.write("rc.conf.local", "muster_health_ignore=full muster_health_corrected_per_day=10")
	n.kernel(0, "")
	return n
}

func (n fakeNode) write(name, text string) {
	n.Helper()
	// A file that this process wrote could still be open in a child of a parallel test, and could then not be run.
	write := exec.Command("sh", "-ec", `mkdir -p "${0%/*}"; cat >"$0"; chmod +x "$0"`, filepath.Join(n.dir, name))
	write.Stdin = strings.NewReader(text)
	if out, err := write.CombinedOutput(); err != nil {
		n.Fatalf("%v\n%s", err, out)
	}
}

func (n fakeNode) kernel(machineChecks int, disks string) {
	n.write("bin/sysctl", fmt.Sprintf(`[ $1 = -n ] || printf 'hw.physmem: 1073741824\nhw.mca.count: %d\nkern.disks: '; echo %s`, machineChecks, disks))
}

func (n fakeNode) clock(seconds int) { n.write("bin/date", fmt.Sprint("echo ", 1_800_000_000+seconds)) }

// report asks the sensor once, and gives its count, its faults and its word on the checks.
func (n fakeNode) report() string {
	n.Helper()
	sensor := exec.Command("sh", filepath.Join(n.dir, "muster/health/sensor"))
	sensor.Env, sensor.Stdin = []string{"HOST=n", "MUSTER_ETC=" + n.dir, "MUSTER_SYSCTL=sysctl"}, strings.NewReader("\n")
	out, err := sensor.Output()
	if err != nil || !strings.Contains(string(out), "n:muster_memory:1024\n") {
		n.Fatalf("%v\n%s", err, out)
	}
	var values []string
	for _, name := range []string{"faults", "health", "checks"} {
		_, rest, _ := strings.Cut(string(out), "n:muster_"+name+":")
		value, _, _ := strings.Cut(rest, "\n")
		values = append(values, strings.TrimSpace(value))
	}
	return strings.Join(values, " | ")
}

func (n fakeNode) says(want string) {
	n.Helper()
	if got := n.report(); got != want {
		n.Errorf("the sensor says %q, not %q", got, want)
	}
}

// runs has the sensor start a check that is due, and waits for its end.
func (n fakeNode) runs(name string) {
	n.Helper()
	mark := filepath.Join(n.dir, "muster/health/results", name+".run")
	before, _ := os.ReadFile(mark)
	n.report()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if now, _ := os.ReadFile(mark); string(now) != string(before) && strings.HasPrefix(string(now), "ended") {
			return
		} else if time.Now().After(deadline) {
			n.Fatalf("%s has not run: %q", name, now)
		}
	}
}

func TestACheckAlarmsOnceItHasPassedOrTheHeadSaysSo(t *testing.T) {
	n := newFakeNode(t)
	run := func(at int, list, script string) {
		n.clock(at)
		n.write("muster/health/checks.list", list+"\n")
		n.write("muster/health/checks/gpu", script)
		n.runs("gpu")
	}
	const fails = "echo no card; false"
	run(0, "gpu v1 600 60 -", fails)
	n.says("0 | ok | gpu:v1:warn [check:gpu] no card")
	n.write("muster/health/rulings", "gpu:v0 warn\ngpu:v1 alarm\n")
	n.says("1 | [check:gpu] no card | gpu:v1:alarm")

	run(1, "gpu v2 600 60 -", "true")
	n.says("0 | ok | gpu:v2:pass")
	run(601, "gpu v2 600 60 -", fails)
	n.says("1 | [check:gpu] no card | gpu:v2:alarm")
	n.write("muster/health/rulings", "gpu:v2 warn\n")
	n.says("0 | ok | gpu:v2:warn [check:gpu] no card")

	run(-5000, "gpu v2 600 60 -", "true") // the clock was set back
	n.says("0 | ok | gpu:v2:pass")
	run(0, "gpu v3 600 60 -", fails)
	n.says("0 | ok | gpu:v3:warn [check:gpu] no card")
	n.write("muster/health/rulings", "gpu:v3 alarm\n")
	n.write("muster/health/checks.list", "gpu v3 600 60 warn\n")
	n.says("0 | ok | gpu:v3:warn [check:gpu] no card")
}

func TestASlowCheckDelaysNothingAndRunsWhenDue(t *testing.T) {
	n := newFakeNode(t)
	await := func(file, text string) {
		if err := exec.Command("timeout", "60", "sh", "-c", `until grep -qs "$1" "$0"; do sleep 0.05; done`, filepath.Join(n.dir, file), text).Run(); err != nil {
			t.Fatalf("%s lacks %q", file, text)
		}
	}
	n.clock(0)
	n.write("muster/health/checks.list", "slow v1 3600 600 -\n")
	n.write("muster/health/rulings", "slow:v1 alarm\n")
	n.write("muster/health/checks/slow", fmt.Sprintf("cd %s; echo run >>runs; until [ -e go ]; do sleep 0.05; done", n.dir))
	n.says("1 | the check slow has not ended yet | -")
	await("runs", "run")
	n.clock(60)
	n.says("0 | ok | -")
	n.write("go", "")
	await("muster/health/results/slow.run", "ended")
	n.clock(3599)
	n.says("0 | ok | slow:v1:pass")
	n.clock(3600)
	n.runs("slow")
	if runs, _ := os.ReadFile(filepath.Join(n.dir, "runs")); string(runs) != "run\nrun\n" {
		t.Errorf("%q", runs)
	}
}

func TestSMART(t *testing.T) {
	const passed = "SMART overall-health self-assessment test result: PASSED\n"
	n := newFakeNode(t)
	n.kernel(0, "cd0 ada0 vtbd0")
	for i, c := range [][2]string{
		{"/dev/ada0: Unable to detect device type", ""},
		{passed + "190 Airflow_Temperature_Cel 0x0022 040 040 045 Old_age Always FAILING_NOW 60\n 10 Spin_Retry_Count 0x0013 100 090 097 Pre-fail Always In_the_past 0", ""},
		{passed + "  5 Reallocated_Sector_Ct 0x0033 002 002 036 Pre-fail Always FAILING_NOW 4000", "Reallocated_Sector_Ct is past its threshold"},
		{"SMART overall-health self-assessment test result: FAILED!", "its health test failed"},
		{"SMART Health Status: OK", ""},
		{"SMART Health Status: FAILURE PREDICTION THRESHOLD EXCEEDED [asc=5d, ascq=0]", "failure prediction threshold exceeded"},
	} {
		n.clock(600 * i)
		n.write("bin/smartctl", "echo '"+c[0]+"'; exit 4")
		if n.runs(".smart"); c[1] == "" {
			n.says("0 | ok | -")
		} else {
			n.says("1 | [smart] ada0 is failing: " + c[1] + " | -")
		}
	}
	n.write("rc.conf.local", "muster_health_ignore='full smart'")
	n.says("0 | ok | -")
}

func TestMachineChecks(t *testing.T) {
	const hour, uncorrected = 3600, "MCA: CPU 3 UNCOR RD channel 1 memory error"
	n := newFakeNode(t)
	n.write("bin/dmesg", "echo '"+uncorrected+"\n---<<BOOT>>---\nMCA: CPU 0 COR (1) RD channel 0 memory error'")
	for _, c := range []struct {
		at, count int
		want      string
	}{
		{0, 6, "0 | ok"}, {5 * hour, 10, "0 | ok"}, {5*hour + 1, 11, "1 | [mca] 11 corrected errors in a day"},
		{23 * hour, 11, "1 | [mca] 11 corrected errors in a day"}, {24 * hour, 11, "0 | ok"}, {25 * hour, 17, "1 | [mca] 11 corrected errors in a day"},
		{100 * hour, 18, "0 | ok"},
	} {
		n.clock(c.at)
		n.kernel(c.count, "")
		n.says(c.want + " | -")
	}
	// It is remembered when the kernel's messages have lost it.
	for i, messages := range []string{"<2>" + uncorrected, ""} {
		n.write("bin/dmesg", "echo '"+messages+"'")
		n.kernel(19+i, "")
		n.says("1 | [mca] an uncorrected error on CPU 3: RD channel 1 memory error | -")
	}
	n.write("rc.conf.local", "muster_health_ignore='full mca'")
	n.says("0 | ok | -")
}
