package jobscripts

import (
	_ "embed"
	"fmt"
	"slices"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"muster/lab/labtest"
)

//go:embed testdata/job-dash-S.sh
var dashS string

// job is a script, and all that it must print.
type job struct {
	name, script string
	submit       string // qsub's arguments, with the script in $script; that alone if empty
	want         string
}

const (
	whichShell = `if [ -n "${BASH_VERSION-}" ]; then echo bash; else echo sh; fi` + "\n"
	loadMPICH  = "module load mpich\nwhich mpiexec\n"
	mpiexec    = "/usr/local/mpi/mpich/bin/mpiexec"
	// inTree is the tree that withApplications makes.
	inTree = "/home/apps"
)

// commonJobs are the few that CI has time for on FreeBSD.
var commonJobs = []job{
	{"-S wins over #!", dashS, "", "bash-ok"},
	{"module in sh", "#!/bin/sh -eu\n" + loadMPICH, "", mpiexec},
	{"module in a bash that is elsewhere", "#!/usr/bin/bash\nset -euo pipefail\n" + loadMPICH + "cat <(echo piped)\n", "", mpiexec + "\npiped"},
	{"module in csh -f", "#!/bin/csh -f\n" + loadMPICH + "echo $1\n", "$script one", mpiexec + "\none"},
}

var otherJobs = []job{
	{"only #!", "#!/bin/bash\n" + whichShell, "", "bash"},
	{"#! with env", "#! /usr/bin/env bash\n" + whichShell, "", "bash"},
	{"#! of another language", "#!/usr/bin/awk -f\nBEGIN { print ARGV[1] }\n", "$script awk", "awk"},
	{"#! with options", "#!/bin/sh -e\necho one; false; echo two\n", "", "one"},
	{"no #!", whichShell, "", "sh"},
	{"-S of the queue's own shell", "#!/bin/bash\n#$ -S /bin/sh\n" + whichShell, "", "sh"},
	{"-S with no #!", "set word = csh\necho $word\n", "-S /bin/csh $script", "csh"},
	{"-S past the client's verifier", "#!/bin/sh\n" + whichShell, "-clear -cwd -j y -o $script.out -S /bin/bash $script", "bash"},
	{"-S with a command", "", "-b y -S /usr/local/bin/bash '[[ 1 == 1 ]] && echo bash'", "bash"},
	{"sh keeps its arguments and $0", "#!/bin/sh\nprintf '<%s>' \"$@\"; [ \"$0\" = \"$JOB_SCRIPT\" ] && env | grep -c 'MUSTER_[JS]\\|_STARTER_\\|^_job'\n", "$script 'a  b' '*' -c", "<a  b><*><-c>0"},
	{"a CR in a here-document", "#!/bin/sh\nwc -c <<END | tr -d ' '\na\r\nEND\n", "", "3"},
	{"module in csh", "#$ -S /bin/csh\n(module load no-such) >&/dev/null\necho $status\n" + loadMPICH, "", "1\n" + mpiexec},
	{"module after modules.sh", "#!/bin/sh\n. /etc/profile.d/modules.sh\n" + loadMPICH, "", mpiexec},
	{"module after /etc/profile", "#!/bin/bash\nsource /etc/profile\n" + loadMPICH, "", mpiexec},
	{"module in a login shell", "#!/bin/bash -l\n#$ -S /bin/bash\nshopt -q login_shell || exit\n" + loadMPICH, "", mpiexec},
	{"module in a command", "", "-b y 'module load mpich; which mpiexec'", mpiexec},
	{"module in a program, as from DRMAA", "#!/usr/bin/bash\n" + loadMPICH, "-b y -shell n ./$script", mpiexec},
	{"module in a bash that the job starts", "#!/bin/sh\n/bin/bash -c 'ml mpich; which mpiexec'\n", "", mpiexec},
	{"the job's own BASH_ENV", "#!/bin/bash\n" + loadMPICH + "echo $mine\n", "-v BASH_ENV=$PWD/mine.sh $script", mpiexec + "\nread"},
	{"what use offers", "module load solver/2.1; solve; echo $LICENCE; module unload solver; echo ${LICENCE-unloaded}\n", "", "solver 2.1\n" + inTree + "/solver/2.1/a key\nunloaded"},
	{"the admin's modulefile", "module load solver/1.0; echo $WRITTEN; module -t avail solver 2>&1 | grep -c ^solver/\n", "", "by hand\n2"},
}

// withApplications puts two versions of a program into the tree, one of them with a modulefile.
func withApplications(t *testing.T, l *labtest.Lab) {
	t.Cleanup(func() { l.Sh(t, "cd "+inTree+"; rm -r solver modulefiles") })
	l.Sh(t, "umask 022; cd "+inTree+`; mkdir -p solver/1.0/bin solver/2.1/bin modulefiles/solver
		printf '#!/bin/sh\necho solver 2.1\n' >solver/2.1/bin/solve; chmod +x solver/2.1/bin/solve
		echo 'export LICENCE="$APP/a key"' >solver/2.1/env.sh
		printf '#%%Module\nsetenv WRITTEN "by hand"\n' >modulefiles/solver/1.0`)
}

// write gives the command that makes a script.
func write(file, text string) string {
	return fmt.Sprintf("printf %%s %s >%s; chmod +x %[2]s\n", shellescape.Quote(text), shellescape.Quote(file))
}

const allEnded = "qstat | grep -v Eqw | grep ' demo ' || echo all have ended"

// runJobs submits them all at once, since each takes seconds.
func runJobs(t *testing.T, l *labtest.Lab, jobs []job) {
	demo, _ := l.JobDirectory(t, "demo")
	script := "echo mine=read >mine.sh\n"
	for i, job := range jobs {
		if job.submit == "" {
			job.submit = "$script"
		}
		file := fmt.Sprint("job", i)
		script += write(file, job.script) + "script=" + file + "; qsub -cwd -j y -o $script.out " + job.submit + "\n"
	}
	demo.Sh(t, script)
	demo.Eventually(t, allEnded, "all have ended")
	for i, job := range jobs {
		if out, _ := demo.Try(fmt.Sprintf("cat job%d.out", i)); out != job.want {
			t.Errorf("%s: the job printed\n%s\nwant\n%s", job.name, out, job.want)
		}
	}
}

func checkNames(t *testing.T, demo labtest.Shell) {
	for _, name := range []string{"my job.sh", "1.sh", "all", "données.sh", "a,b.sh"} {
		demo.Sh(t, write(name, "echo I am $JOB_NAME\n")+"qsub -cwd -j y "+shellescape.Quote(name))
	}
	demo.Sh(t, `qsub -cwd -j y -b y 'date; hostname'; qsub -cwd -b y 'ls -d /tmp/'`)
	demo.Eventually(t, allEnded, "all have ended")
	demo.Sh(t, "cat my_job.sh.o* job_1.sh.o* job_all.o* donn_es.sh.o* a,b.sh.o* date_hostname.o* ls_-d_tmp.o*",
		"I am my_job.sh\nI am job_1.sh\nI am job_all\nI am donn_es.sh\nI am a,b.sh\n", "\nr01n0", "\n/tmp/")
	for _, options := range []string{"-N 'my job'", "-N 2nd", "-N a:b"} {
		demo.Fails(t, "qsub "+options+" 1.sh", "-N: a job's name must not begin with a digit")
	}
	demo.Sh(t, `qresub $(qsub -terse -h 'my job.sh'); qstat -r | grep -c 'jobname: *my_job.sh$'; qdel -u demo`, "\n2\n")
}

func checkLineEnds(t *testing.T, demo labtest.Shell) {
	demo.Sh(t, write("dos.sh", "#!/bin/sh\r\n#$ -cwd\r\necho hello\r\n")+write("bom.sh", "\ufeff#!/bin/sh\n"))
	demo.Fails(t, "qsub dos.sh", "dos.sh has Windows line ends (CRLF), first on line 1")
	demo.Fails(t, "qsub bom.sh", "bom.sh begins with a byte order mark")
	demo.Is(t, "qstat", "")
}

// These faults show only on the node. They must stop the job, and not the queue.
func checkErrors(t *testing.T, demo labtest.Shell) {
	demo.Sh(t, write("fish.sh", "#!/bin/no-such-shell\n")+`qsub -cwd -N shebang fish.sh; qsub -cwd -N dashS -S /bin/no-such-shell fish.sh
		printf '#!/bin/sh\r\ntrue\r\n' | qsub -cwd -N piped`)
	demo.Eventually(t, "qstat | grep -c Eqw", "3")
	const absent = "The job asks for /bin/no-such-shell, which r01n0"
	for name, want := range map[string]string{"shebang": absent, "dashS": absent, "piped": "Windows line ends (CRLF)"} {
		demo.Sh(t, "qstat -j "+name, want)
		demo.Sh(t, "cat "+name+".e*", want)
	}
	demo.Sh(t, "qdel -u demo; timeout 240 qsub -sync y -cwd -b y true", "exit code 0")
	demo.Fails(t, "qselect -qs E | grep all.q")
}

// checkLogin loads a module on the head, whose paths qsub -V then takes to a node.
func checkLogin(t *testing.T, demo labtest.Shell) {
	demo.Sh(t, `sh -lc 'module load solver/2.1; solve'`, "solver 2.1")
	demo.Sh(t, `csh -c 'module load solver/2.1; solve'`, "solver 2.1")
	demo.Sh(t, write("v.sh", "#!/bin/bash\n"+loadMPICH+"solve; module unload solver; echo ${LICENCE-unloaded}\n")+
		`$(command -v bash || echo sh) -lc 'module load solver/2.1; timeout 240 qsub -V -sync y -cwd -j y -o v.out v.sh'`)
	demo.Is(t, "cat v.out", mpiexec+"\nsolver 2.1\nunloaded")
	demo.Sh(t, "timeout 240 qrsh -now no 'module load mpich; which mpiexec'", mpiexec)
}

// checkAll needs what withApplications makes.
func checkAll(t *testing.T, l *labtest.Lab) {
	t.Run("scripts run", func(t *testing.T) { runJobs(t, l, slices.Concat(commonJobs, otherJobs)) })
	for name, check := range map[string]func(*testing.T, labtest.Shell){"names": checkNames, "line ends": checkLineEnds, "errors": checkErrors, "at login": checkLogin} {
		t.Run(name, func(t *testing.T) {
			demo, _ := l.JobDirectory(t, "demo")
			check(t, demo)
		})
	}
}
