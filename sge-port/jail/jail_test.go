package jail

import (
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"
)

func runAwk(script, input string, variables ...string) (string, error) {
	var args []string
	for _, variable := range variables {
		args = append(args, "-v", variable)
	}
	cmd := exec.Command("awk", append(args, "-f", "scripts/"+script)...)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

// planner runs one of the awk scripts, or its counterpart in the package's program.
type planner func(script, input string, variables ...string) (string, error)

func forScriptAndProgram(t *testing.T, test func(*testing.T, planner)) {
	t.Run("script", func(t *testing.T) { test(t, runAwk) })
	t.Run("program", func(t *testing.T) { test(t, compilePlanner(t)) })
}

func compilePlanner(t *testing.T) planner {
	if _, err := exec.LookPath("cc"); err != nil {
		t.Skip("there is no C compiler")
	}
	program := filepath.Join(t.TempDir(), "plan")
	if out, err := exec.Command("cc", "-Wall", "-Werror", "-I../port/files", "-o", program, "testdata/plan.c", "../port/files/jail-plan.c").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return func(script, input string, variables ...string) (string, error) {
		cmd := exec.Command(program, script)
		cmd.Env, cmd.Stdin = variables, strings.NewReader(input)
		out, err := cmd.CombinedOutput()
		return strings.TrimSpace(string(out)), err
	}
}

func TestCommandIsAmongTheFiles(t *testing.T) {
	if _, err := fs.Stat(Files, path.Base(Command)); err != nil {
		t.Fatal(err)
	}
}

func TestLimitsAreReadAsGridEngineMeansThem(t *testing.T) { forScriptAndProgram(t, testLimits) }
func TestOddConfigIsRefused(t *testing.T)                 { forScriptAndProgram(t, testOddConfig) }
func TestJobsGetTheLeastUsedCPUs(t *testing.T)            { forScriptAndProgram(t, testCPUs) }

func testLimits(t *testing.T, run planner) {
	const job = "job_id=12 ja_task_id=3 queue=all.q tmpdir=/tmp/12.3.all.q "
	for config, want := range map[string]string{
		"host_slots=1 h_vmem=INFINITY h_rss=INFINITY":        "1 0 0",
		"host_slots=4 h_vmem=2G h_rss=100m":                  "4 8589934592 400000000",
		"host_slots=4 h_vmem=1.5K h_rss=1048576":             "4 6144 4194304",
		"host_slots=4 h_vmem=2G h_vmem_is_consumable_job=1":  "4 2147483648 0",
		"host_slots=1 h_vmem=209715200.000000 h_rss=1k":      "1 209715200 1000",
		"host_slots=0 h_vmem=99999999999T":                   "1 0 0",
		"host_slots=2 job_arg0=host_slots=9 job_name=h_rss=": "2 0 0",
	} {
		got, err := run("job-limits.awk", strings.ReplaceAll(job+config, " ", "\n"))
		if want = "job12_3_all_q " + want + " /tmp/12.3.all.q"; err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", config, got, err, want)
		}
	}
}

func testOddConfig(t *testing.T, run planner) {
	for _, config := range []string{
		"",
		"job_id=x\nja_task_id=0\ntmpdir=/tmp/1",
		"job_id=1\nja_task_id=0",
		"job_id=1\nja_task_id=0\ntmpdir=/",
		"job_id=1\nja_task_id=0\ntmpdir=tmp/1",
		"job_id=1\nja_task_id=0\ntmpdir=/tmp/a b",
		"job_id=1\nja_task_id=0\ntmpdir=/tmp/../etc",
	} {
		if got, err := run("job-limits.awk", "queue=all.q\n"+config); err == nil {
			t.Errorf("%q gave %q", config, got)
		}
	}
}

func testCPUs(t *testing.T, run planner) {
	for variables, want := range map[string]string{
		"slots=2 count=4 threads=1 taken=":         "0,1",
		"slots=2 count=4 threads=1 taken=,0,2":     "1,3",
		"slots=3 count=8 threads=2 taken=,0,2":     "4,6,1",
		"slots=1 count=2 threads=1 taken=,0,1,0":   "1",
		"slots=9 count=2 threads=1 taken=":         "0,1",
		"slots=1 count=12 threads=1 taken=,0,10,2": "1",
	} {
		if got, err := run("job-cpus.awk", "", strings.Fields(variables)...); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", variables, got, err, want)
		}
	}
}

func TestJailMountsAllButOtherJobsFiles(t *testing.T) {
	const node = `10.5.0.1:/images/a/root / nfs ro 0 0
devfs /dev devfs rw 0 0
/dev/ada0p3 /var ufs rw,noatime,nosuid 2 2
/dev/ada0p4 /tmp ufs rw,noatime,nosuid 2 2
10.5.0.1:/tmpwork /tmpwork nfs rw,noexec 0 0
/ /var/run/jails/other/root nullfs ro 0 0
`
	const want = `/ /R nullfs ro 0 0
devfs /R/dev devfs rw 0 0
/var /R/var nullfs rw,nosuid 0 0
/tmpwork /R/tmpwork nullfs rw,noexec 0 0
/tmp/P/tmp /R/tmp nullfs rw,nosuid 0 0
/tmp/P/var-tmp /R/var/tmp nullfs rw,nosuid 0 0
/tmp/1.1.q /R/tmp/1.1.q nullfs rw,nosuid 0 0`
	got, err := runAwk("job-mounts.awk", node, "root=/R", "jails=/var/run/jails", "private=/tmp/P", "tmpdir=/tmp/1.1.q")
	if err != nil || got != want {
		t.Errorf("got %v\n%s\nwant\n%s", err, got, want)
	}
	got, err = compilePlanner(t)("job-mounts.awk", strings.Replace(node, "/run/jails/", "/run/job-jails/", 1))
	if want := "/ nullfs\n/dev devfs\n/var nullfs\n/tmpwork nullfs"; err != nil || got != want {
		t.Errorf("the program mounts %v\n%s\nwant\n%s", err, got, want)
	}
}
