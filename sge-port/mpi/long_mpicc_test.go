package mpi_test

import (
	"os"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"muster/docs/examples"
	"muster/lab"
	"muster/lab/labtest"
)

// crossCompile is the cc that the image lacks. It sees the image's /usr/local as its own, so its arguments need no change.
const crossCompile = `root=/run/lab/machines/head/var/lib/muster/images/` + lab.Image + `/root
mount --bind $root/usr/local /usr/local
cc() { clang-19 --target=x86_64-unknown-freebsd --sysroot=$root --ld-path=/usr/bin/ld.lld-19 "$@"; }`

// The guide's build.sh runs mpicc on a node, where cc only records its arguments. The cross compiler then carries them out.
func TestLongMPICC(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	for _, name := range []string{"mpich", "openmpi"} {
		t.Run(name, func(t *testing.T) {
			needMPI(t, l, name)
			demo, dir := l.JobDirectory(t, "demo")
			arguments := demo.Sh(t, `cp -R /usr/local/share/examples/muster/ .; mkdir recorder
				printf '%s\n' '#!/bin/sh' 'printf "%s\n" "$@" >arguments' >recorder/cc; chmod +x recorder/cc
				timeout 240 qrsh -now no -N build -cwd 'PATH=$PWD/recorder:$PATH sh build.sh `+name+`'; cat arguments`, "-lmpi")
			t.Logf("mpicc ran: cc %s", strings.ReplaceAll(arguments, "\n", " "))

			work, program := t.TempDir(), "hello-"+name
			if err := os.CopyFS(work, examples.Files); err != nil {
				t.Fatal(err)
			}
			l.Through("unshare", "--mount").Sh(t, crossCompile+"\ncd "+work+"; cc "+shellescape.QuoteCommand(strings.Split(arguments, "\n")))
			l.Put(t, work+"/"+program, dir+"/"+program)
			demo.Sh(t, "timeout 600 qsub -sync y -pe mpi 4 mpi.sh "+name+" ./"+program+" || { cat mpi.out; exit 1; }; cat mpi.out",
				"of 4 on r01n01", "of 4 on r01n02")
		})
	}
}
