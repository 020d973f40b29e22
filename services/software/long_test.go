package software_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
	"muster/netboot-image/imagetest"
)

// linuxPrograms are Debian's own, and the guide's PVM example as Debian's compiler builds it.
const linuxPrograms = `mkdir programs; cc -o programs/hello-pvm "$examples/src/hello-pvm.c" -lpvm3
cp -L /bin/bash /usr/bin/pvm /usr/bin/pvmd programs
install -D /usr/bin/pvmd Files/compat/linux/usr/bin/pvmd # Debian's pvm looks nowhere else`

// giveNodesLinux builds an image as the manual says, and adds its /compat to the one that the nodes run, to save four boots.
// It gives a directory of this machine with the programs whose libraries are there.
func giveNodesLinux(t *testing.T, l *labtest.Lab) string {
	work := t.TempDir()
	examples, err := filepath.Abs("../../docs/examples")
	if err == nil {
		err = imagetest.WriteSets(work + "/sets")
	}
	if err != nil {
		t.Fatal(err)
	}
	outer := l.Outer().After("cd " + work)
	outer.Sh(t, "examples="+examples+"\n"+linuxPrograms)
	gather := labtest.ReadGuide(t, "../../docs/software.md").Blocks(t, "Linux programs")[0]
	outer.Sh(t, "for program in programs/*; do cp $program solver\n"+gather+`done
		echo customize_cmd cust_linux cust_install_files >image.conf
		muster image build linux --sets sets -c image.conf --store store
		tar -cf compat.tar -C store/linux/root compat`)

	root := l.HeadPlatform().StateDir + "/images/" + lab.Image + "/root"
	l.Sh(t, "test ! -e "+root+"/compat")
	t.Cleanup(func() {
		l.Sh(t, `onallnodes 'mount -p | grep -o "[[:space:]]/compat/[^[:space:]]*" | tail -r | xargs umount -f
			sysctl kern.elf64.fallback_brand=-1 kern.elf32.fallback_brand=-1'; rm -rf /tmp/compat.tar `+root+"/compat")
	})
	l.Put(t, work+"/compat.tar", "/tmp/compat.tar")
	l.Sh(t, "tar -xpf /tmp/compat.tar -C "+root)
	// A node remembers for a while that its root had no such name.
	l.Eventually(t, "onallnodes 'ls /compat/linux && service linux onestart'", "")
	return work + "/programs"
}

func TestLongDynamicLinuxPrograms(t *testing.T) {
	labtest.Long(t)
	if _, err := exec.LookPath("pvmd"); err != nil {
		t.Skipf("needs the packages of tools/debian/users.list: %v", err)
	}
	l := labtest.FreeBSDHead(t)
	programs := giveNodesLinux(t, l)
	demo, dir := l.JobDirectory(t, "demo")
	for _, name := range []string{"bash", "pvm", "pvmd", "hello-pvm"} {
		l.Put(t, programs+"/"+name, dir+"/"+name)
	}

	t.Run("a job runs Debian's bash, with Linux's /proc and /dev", func(t *testing.T) {
		demo.Sh(t, `echo 'echo $MACHTYPE; echo "$(</proc/version)" "$(</proc/$$/maps)"; read -r word < <(echo piped); echo $word >/dev/shm/$$
			echo "$(</dev/shm/$$) back"' >script; timeout 240 qrsh -now no -cwd ./bash script`,
			"x86_64-pc-linux-gnu", "Linux version", "libtinfo", "piped back")
	})
	t.Run("pvmrun runs Debian's PVM across the nodes", func(t *testing.T) {
		demo.Sh(t, `echo '. /etc/profile.d/use.sh; PATH=$PWD:$PATH PVM_ROOT=$PWD pvmrun ./hello-pvm' |
			timeout 600 qsub -sync y -cwd -j y -o pvm.out -pe pvm 4 || { cat pvm.out; exit 1; }; cat pvm.out`, "ran on r01n01", "ran on r01n02")
		l.Eventually(t, "onallnodes -b 'pgrep -U demo || echo nothing is left'", "(2)\n---------------\nnothing is left")
	})
}
