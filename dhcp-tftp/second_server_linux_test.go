package dhcptftp_test

import (
	"net/netip"
	"os"
	"path/filepath"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

const checkNFS = "muster doctor | grep -A 1 -E '^[a-z]+ +nfs '"

// copyImages runs the manual's command.
func copyImages(t *testing.T, l *labtest.Lab) {
	t.Helper()
	guide := labtest.ReadGuide(t, "../docs/netboot.md")
	guide.Substitute(t, "/var/db/muster/images/ 10.5.0.2:/var/db/muster/images/", "/var/lib/muster/images/ "+otherDir+"/images/",
		"this head is Debian, and the other server has no sshd")
	guide.Follow(t, l.Shell, "Copying the images")
}

// keepCopiesInStep needs a site that boots the image b from the other server.
func keepCopiesInStep(t *testing.T, l *labtest.Lab) {
	startOtherServer(t, l, "mkdir images")
	l.Sh(t, checkNFS, otherAddress+": it does not serve /var/lib/muster/images/a/root")
	copyImages(t, l)
	l.Sh(t, checkNFS, "mountd and nfsd answer")

	l.AddSettings(t, "[[mounts]]\npath = \"/wind\"\nsource = \""+otherAddress+":/var/shared\"")
	l.Sh(t, "muster apply; "+checkNFS, "its copy of the image a lacks /wind")
	// As in an image that is built again: the file has its old size and date.
	l.Sh(t, `cd "$(muster image path b)/etc"; echo c >muster-image; touch -r fstab muster-image`)
	copyImages(t, l)
	l.Sh(t, checkNFS, "mountd and nfsd answer")
	l.Is(t, "cat "+otherDir+"/images/b/root/etc/muster-image", "c")
}

// One real boot, whose root is on the second server, is recorded and then replayed.
func TestLongSecondServer(t *testing.T) {
	labtest.Long(t)
	l := labtest.Start(t, lab.Options{FreeBSD: lab.FreeBSD{Sets: os.Getenv("FREEBSD_SETS"), Packages: os.Getenv("PACKAGES"), MemoryMB: 1024}})
	const name, root = "r02n01", "/var/lib/muster/images/" + lab.Image + "/root"
	l.AddToTable(t, "boot", `nfs_servers = ["10.5.0.1", "`+otherAddress+`"]`)
	importStorm(t, l, 10)
	l.Sh(t, "muster node add --rack 2 "+lab.NodeMAC(1).String())
	startOtherServer(t, l, "mkdir images")
	copyImages(t, l)
	l.Sh(t, checkNFS, "mountd and nfsd answer")

	wire := plugIn(t, l)
	boot, err := wire.Record(netip.MustParseAddr("10.5.2.1"), func() error {
		if err := l.Plug(t.Context(), lab.NodeMAC(1)); err != nil {
			return err
		}
		return l.AwaitNodes(t.Context(), name)
	})
	if err != nil {
		t.Fatal(err)
	}
	l.On(name).Sh(t, "mount", otherAddress+":"+root+" on / ", "10.5.0.1:/home on /home")
	l.As(lab.DemoUser).Is(t, "qrsh -now no -l h="+name+" hostname -s </dev/null", name)
	// The head's nfs-ganesha has small buffers, which must not limit calls by TCP.
	l.As(lab.DemoUser).Sh(t, "qrsh -now no 'dd if=/boot/kernel/kernel of=large bs=1m count=4' </dev/null; cmp -n 4194304 large "+root+"/boot/kernel/kernel")

	t.Run("the loader reads the compressed kernel once, from that server", func(t *testing.T) {
		kernels, _ := filepath.Glob(l.Dir + "/machines/head" + root + "/boot/compressed/*/kernel.gz")
		kernel, err := os.Stat(kernels[0])
		if err != nil {
			t.Fatal(err)
		}
		read := map[string]int64{}
		for _, call := range boot.Calls[:boot.LoaderCalls()] {
			read[call.Server.String()] += int64(call.Answer.Size)
		}
		// It need not read the end of the kernel, and it reads its own scripts too.
		if share := float64(read[otherAddress]) / float64(kernel.Size()); len(read) != 1 || share < 0.8 || share > 1.2 {
			t.Errorf("it read %v bytes, and the kernel has %d", read, kernel.Size())
		}
	})
	t.Run("the boot is replayed", func(t *testing.T) {
		l.Outer().Sh(t, "ip address add 10.5.200.1/16 dev switch")
		if err := replay(t, l, wire, boot, loaderOf(t, l, lab.Image), "@storm"); err != nil {
			t.Error(err)
		}
	})
	t.Run("a new mount point reaches the running node", func(t *testing.T) {
		l.AddSettings(t, "[[mounts]]\npath = \"/wind\"\nsource = \""+otherAddress+":/var/shared\"")
		l.Sh(t, "muster apply")
		copyImages(t, l)
		l.Eventually(t, "muster push "+name+"; muster run -c mount "+name, otherAddress+":/var/shared on /wind")
	})
}
