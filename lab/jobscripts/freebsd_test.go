package jobscripts

import (
	"path/filepath"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

func needPackages(t *testing.T, l *labtest.Lab) {
	for _, file := range []string{"usr/local/bin/bash", "usr/local/Modules", "usr/local/mpi/mpich", "usr/local/lib/libdrmaa.so.1"} {
		if !l.ImageHas(file) {
			t.Skipf("the image has no /%s: `make packages` builds it", file)
		}
	}
}

// prepareDRMAA cross-compiles submit.c against the image, and gives a command that runs a job with it, and what that must print.
func prepareDRMAA(t *testing.T, l *labtest.Lab) (command, want string) {
	source, err := filepath.Abs("testdata/submit.c")
	if err != nil {
		t.Fatal(err)
	}
	program := t.TempDir() + "/submit"
	l.Outer().Sh(t, "root=/run/lab/machines/head/var/lib/muster/images/"+lab.Image+`/root
		clang-19 --target=x86_64-unknown-freebsd --sysroot=$root --ld-path=/usr/bin/ld.lld-19 -Wall -Werror \
		-I$root/usr/local/include -L$root/usr/local/lib -o `+program+" "+source+" -ldrmaa -pthread")
	demo, dir := l.JobDirectory(t, "demo")
	l.Put(t, program, dir+"/submit")
	demo.Sh(t, write("task", "#!/bin/bash\nexit $1\n"))
	return "cd " + dir + `; timeout 240 ./submit "$PWD/task" 7`, "exited with 7"
}

func TestFreeBSDScriptsFromElsewhere(t *testing.T) {
	l := labtest.FreeBSD(t)
	needPackages(t, l)
	t.Run("scripts run", func(t *testing.T) { runJobs(t, l, commonJobs) })
	t.Run("qsub -V brings a module with Debian's paths", func(t *testing.T) {
		demo, _ := l.JobDirectory(t, "demo")
		demo.Sh(t, write("v.sh", "#!/bin/bash\n"+loadMPICH)+
			`bash -lc 'module list; timeout 240 qsub -V -sync y -cwd -j y -o v.out v.sh'`)
		demo.Is(t, "cat v.out", mpiexec)
	})
	t.Run("without Environment Modules", func(t *testing.T) {
		node := l.On("r01n01")
		node.Sh(t, "mount -t tmpfs tmpfs /usr/local/Modules")
		t.Cleanup(func() { node.Sh(t, "umount /usr/local/Modules") })
		node.Fails(t, "sh -lc 'module load mpich'", "install the package modules there, or in its image")
	})
	t.Run("a C program submits with DRMAA", func(t *testing.T) {
		command, want := prepareDRMAA(t, l)
		l.Sh(t, "qconf -as r01n01")
		t.Cleanup(func() { l.Sh(t, "qconf -ds r01n01") })
		l.On("r01n01").Behind("su -m demo -c").Sh(t, command, want)
	})
}

func TestLongScriptsFromElsewhere(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	needPackages(t, l)
	withApplications(t, l)
	checkAll(t, l)
	t.Run("a C program submits with DRMAA", func(t *testing.T) {
		command, want := prepareDRMAA(t, l)
		l.As("demo").Sh(t, command, want)
	})
}
