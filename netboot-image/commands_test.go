package image_test

import (
	"testing"

	"muster/lab/labtest"
	"muster/netboot-image/imagetest"
)

func TestImageCommands(t *testing.T) {
	l := labtest.New(t, 2)
	must(t, imagetest.WriteSets(l.Dir+"/sets"))
	l.Sh(t, "muster image list", "there are no images")
	l.Fails(t, "muster image build a", "--help")
	l.Fails(t, "muster image build a --release ../15", "not a FreeBSD release")
	l.Fails(t, "muster image use a @all", "no such image")
	l.Sh(t, `echo customize_cmd cust_allow_ssh_root >/run/b.conf
		muster image build a --sets /run/lab/sets; muster image build b --sets /run/lab/sets -c /run/b.conf`)
	l.Sh(t, "muster image diff a b", "added customization cust_allow_ssh_root", "changed /etc/ssh/sshd_config: content")
	l.Is(t, `touch "$(muster image path a)/by-hand"; muster image diff a`, "added /by-hand")

	l.Sh(t, "muster image use a @all; muster image use b r01n02; muster image list --json", `"nodes": "r01n01"`, `"nodes": "r01n02"`)
	l.Sh(t, "cat /etc/dnsmasq.d/muster.conf", ",b/root/boot/pxeboot,")
	l.Fails(t, "muster image remove b", "r01n02 would boot it")
	l.Sh(t, "muster image rollback r01n02", "r01n02 will boot a next")

	// A namespace node has no image of its own, so it is told that it runs one.
	l.On("r01n02").Sh(t, "echo b >/etc/muster-image")
	l.Fails(t, "muster image remove b", "still running on r01n02")
	l.On("r01n02").Sh(t, ": >/etc/ssh/authorized_keys/root")
	l.Fails(t, "muster image remove b", "cannot tell", "r01n02")
	l.Outer().Sh(t, "machine off 021ab0000002")
	l.Sh(t, "muster image remove b", "r01n02 did not answer")
	l.Fails(t, "muster image path b", `there is no image "b"`)
}
