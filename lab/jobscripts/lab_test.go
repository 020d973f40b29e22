package jobscripts

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"muster/internal/command"
	"muster/lab/labtest"
)

func TestScriptsFromElsewhere(t *testing.T) {
	labtest.Require(t)
	for _, file := range []string{"/usr/share/modules/init/sh", "/bin/csh", "/usr/bin/snakemake", "/usr/lib/python3/dist-packages/drmaa", "/usr/bin/mpiexec.mpich"} {
		if _, err := os.Stat(file); err != nil {
			t.Skipf("needs the packages of tools/debian/workflows.list and users.list: %v", err)
		}
	}
	l := labtest.New(t, 1)
	l.Sh(t, "muster node set r01n01 cores=16; muster apply; muster user add ada")
	withApplications(t, l)

	// Snakemake mostly waits, so it runs beside the rest.
	t.Run("Snakemake", func(t *testing.T) {
		t.Parallel()
		follow(t, l, "Snakemake", "4 in 2 slots with mpich\n9 in 2 slots with mpich")
	})
	t.Run("meanwhile", func(t *testing.T) {
		t.Parallel()
		checkAll(t, l)
		t.Run("DRMAA", func(t *testing.T) { checkDRMAA(t, l) })
		t.Run("Dask", func(t *testing.T) { checkDask(t, l) })
		t.Run("the admin's settings stay", func(t *testing.T) { checkTuning(t, l) })
		t.Run("without Environment Modules", func(t *testing.T) { checkWithoutModules(t, l) })
	})
}

// follow runs a section of the page as ada, with Debian's Python.
func follow(t *testing.T, l *labtest.Lab, heading string, wants ...string) {
	ada := l.As("ada").After("cd $(mktemp -d $HOME/test.XXXXXX)").Behind("PATH=/usr/bin:$PATH timeout 400 sh -c")
	labtest.ReadGuide(t, "../../docs/workflows.md").Follow(t, ada, heading, wants...)
}

func checkDRMAA(t *testing.T, l *labtest.Lab) {
	follow(t, l, "DRMAA from Python", "status 1\nstatus 2\nstatus 3")

	// Only the client's verifier can fix the first and see the second.
	const submit = `import drmaa, sys
with drmaa.Session() as session:
	job = session.createJobTemplate()
	job.remoteCommand, job.nativeSpecification = sys.argv[1], "-cwd -h"
	session.runJob(job)`
	demo, _ := l.JobDirectory(t, "demo")
	demo.Sh(t, write("submit.py", submit)+write("my job", "#!/bin/sh\n")+write("dos", "#!/bin/sh\r\n"))
	const python = "SGE_ROOT=/var/lib/gridengine LD_PRELOAD=libjemalloc.so.2 /usr/bin/python3 submit.py "
	demo.Sh(t, python+"'./my job'; qstat", "my_job")
	demo.Fails(t, python+"./dos", "dos has Windows line ends")
}

func checkDask(t *testing.T, l *labtest.Lab) {
	bin, err := command.Run(t.Context(), "sh", "../../tools/python-tool.sh", "dask-jobqueue")
	if err != nil {
		t.Fatal(err)
	}
	// The lab has no way to PyPI.
	l.As("ada").Sh(t, "/usr/bin/python3 -m venv --without-pip ~/dask")
	l.Outer().Sh(t, "cp -R --preserve=timestamps "+filepath.Dir(strings.TrimSpace(bin))+"/lib /run/lab/machines/head/home/ada/dask")
	l.Sh(t, "chown -R ada /home/ada/dask")
	follow(t, l, "Dask", "sum 285", "in job dask-worker")
	l.Eventually(t, "qacct -j dask-worker", "booked_memory=1G")

	guide := labtest.ReadGuide(t, "../../docs/workflows.md")
	guide.Substitute(t, "m_mem_free=1G", "h_vmem=4G,h_stack=16M", "the page offers this too")
	guide.Follow(t, l.As("ada").After("cd").Behind("timeout 400 sh -c"), "Dask", "sum 285")
}

// checkTuning uses a queue of the admin's that only demo may use, since ada's jobs are running.
func checkTuning(t *testing.T, l *labtest.Lab) {
	demo, dir := l.JobDirectory(t, "demo")
	demo.Sh(t, write("starter", "#!/bin/sh\necho the starter\n")+write("bash.sh", "#!/bin/bash\n"+whichShell))
	l.Sh(t, `qconf -au demo own; qconf -sq all.q | sed 's/^qname.*/qname own.q/; s/^user_lists.*/user_lists own/' >/run/own.q; qconf -Aq /run/own.q`)
	t.Cleanup(func() { l.Eventually(t, "qconf -dq own.q", "removed") })
	for _, c := range []struct{ setting, value, want string }{
		{"shell", "/bin/csh", "bash"}, // which no -S asked for
		{"starter_method", dir + "/starter", "the starter"},
	} {
		l.Sh(t, "qconf -mattr queue "+c.setting+" "+c.value+" own.q")
		demo.Is(t, "timeout 240 qsub -sync y -q own.q -cwd -j y -o "+c.setting+".out bash.sh >/dev/null; cat "+c.setting+".out", c.want)
	}
	demo.Sh(t, "qstat -j $(qsub -terse -h -l m_mem_free=1G bash.sh)", " mem_free=1G,booked_memory=1G")
}

// checkWithoutModules hides the package from one shell of a node.
func checkWithoutModules(t *testing.T, l *labtest.Lab) {
	const hidden = "unshare --mount sh -c 'mount -t tmpfs tmpfs /usr/share/modules; exec \"$@\"' hide "
	for _, shell := range []string{"sh -lc", "bash -lc", "csh -c"} {
		l.On("r01n01").Fails(t, hidden+shell+" 'module load mpich'", "r01n01 does not have Environment Modules", "install the package environment-modules")
	}
}
