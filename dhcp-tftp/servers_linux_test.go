package dhcptftp_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/insomniacslk/dhcp/dhcpv4"
	"github.com/insomniacslk/dhcp/iana"

	"muster/dhcp-tftp/storm"
	"muster/internal/service"
	"muster/lab/labtest"
	"muster/netboot-image/imagetest"
)

func TestRealServersInTheLab(t *testing.T) {
	lab := labtest.New(t, 0, "[services]", "nfs = false", "scheduler = false", "ganglia = false", "nagios = false")
	wire := plugIn(t, lab)
	if err := imagetest.WriteSets(filepath.Join(lab.Dir, "sets"), imagetest.File("./boot/kernel/if_bnxt.ko", 0o444, "")); err != nil {
		t.Fatal(err)
	}
	const first, second = "02:09:00:00:00:01", "02:09:00:00:01:01"
	lab.Sh(t, `muster image build --sets /run/lab/sets a; muster image use --no-apply a @all; muster node add --group blade `+first+`
		head -c 100000 /dev/urandom >"$(muster image path a)/boot/pxeboot"; cp /etc/muster/cluster.toml /run/plain.toml`)
	lab.Outer().Sh(t, "ip address add 10.5.200.1/16 dev switch")
	choose := func(settings string) string {
		return `{ cat /run/plain.toml; printf '[groups.blade]\n` + settings + `\n'; } >/etc/muster/cluster.toml; muster apply`
	}
	lease := func(t *testing.T, mac string, more ...dhcpv4.Modifier) *dhcpv4.DHCPv4 {
		t.Helper()
		reply, err := wire.lease(mac, iana.INTEL_X86PC, more...)
		if err != nil {
			t.Fatal(err)
		}
		return reply
	}
	settings := func(t *testing.T, more ...dhcpv4.Modifier) string {
		t.Helper()
		return string(lease(t, first, more...).GetOneOption(dhcpv4.GenericOptionCode(service.LoaderOption)))
	}

	t.Run("either MAC has the address, straight after the other", func(t *testing.T) {
		lease(t, second)
		lab.Is(t, "muster discover", second)
		lab.Sh(t, "muster node set r01n01 second_mac="+second)
		lab.Is(t, "muster discover --json", "[]")
		for _, mac := range []string{first, second, first} {
			if got := lease(t, mac); got.HostName() != "r01n01" || got.YourIPAddr.String() != "10.5.1.1" || got.BootFileName != "a/root/boot/pxeboot" {
				t.Errorf("%s: %s", mac, got.Summary())
			}
		}
	})

	t.Run("only the loader is given the settings", func(t *testing.T) {
		lab.Sh(t, choose(`drivers = ["bnxt"]\nserial_port = 2`))
		if firmware, loader := settings(t), settings(t, storm.AsLoader); firmware != "" || loader != "load=if_bnxt port=0x2f8" {
			t.Errorf("the firmware got %q, and the loader %q", firmware, loader)
		}
		lab.Fails(t, choose(`drivers = ["oce"]`), "the image a lacks the driver oce")
		if got := settings(t, storm.AsLoader); got != "load=if_bnxt port=0x2f8" {
			t.Errorf("after a refused apply the loader got %q", got)
		}
	})

	t.Run("the longest settings that apply takes arrive whole", func(t *testing.T) {
		name := "n" + strings.Repeat("x", 62)
		lab.Sh(t, "cp /run/plain.toml /etc/muster/cluster.toml; muster node set r01n01 name="+name)
		defer lab.Sh(t, "cp /run/plain.toml /etc/muster/cluster.toml; muster node set @all name=r01n01")
		long := strings.Repeat("d", 31)
		modules := []string{long + "1", long + "2", long + "3", long + "4", "d23456789012"}
		lab.Sh(t, `cd "$(muster image path a)/boot/kernel"; touch `+strings.Join(modules, ".ko ")+".ko d23456789012a.ko")
		list := `drivers = ["` + strings.Join(modules, `", "`)
		lab.Fails(t, choose(list+`a"]`), "are 1 characters too long")
		lab.Sh(t, choose(list+`"]`))
		reply := lease(t, first, storm.AsLoader)
		if got := settings(t, storm.AsLoader); got != "load="+strings.Join(modules, ",") || reply.HostName() != name || reply.RootPath() == "" {
			t.Error(reply.Summary())
		}
	})

	t.Run("a head with another address first", func(t *testing.T) {
		lab.Sh(t, `sed -i 's/^\[network\]/&\ninterface = "eth0"/' /etc/muster/cluster.toml; muster apply
			ip address flush eth0; ip address add 10.5.0.9/16 dev eth0; ip address add 10.5.0.1/16 dev eth0
			systemctl restart dnsmasq`)
		if got := lease(t, first).ServerIdentifier().String(); got != "10.5.0.9" {
			t.Errorf("before apply dnsmasq answers as %s, so this proves nothing", got)
		}
		lab.Sh(t, "muster apply")
		if got := lease(t, first); got.ServerIdentifier().String() != "10.5.0.1" || got.ServerIPAddr.String() != "10.5.0.1" {
			t.Error(got.Summary())
		}
	})

	t.Run("a head with jumbo frames", func(t *testing.T) {
		lab.Outer().Sh(t, "ip link set mhead mtu 9000; ip link set switch mtu 1500")
		lab.Sh(t, "ip link set eth0 mtu 9000")
		lab.Fails(t, "muster apply --check", "dnsmasq")
		lab.Sh(t, "muster apply")
		if got := settings(t, storm.AsLoader); got != "jumbo" {
			t.Errorf("the loader got %q", got)
		}
		// The client would take any block, so the count of packets shows their size.
		sent := func() string { return lab.Sh(t, `awk '$1 == "Udp:" && $5 + 0 { print $5 }' /proc/net/snmp`) }
		wire.blockSize = 8192
		offer, before := lease(t, first), sent()
		if loader, err := wire.download(offer); err != nil || len(loader) != 100000 {
			t.Fatalf("%d bytes, %v", len(loader), err)
		}
		lab.Sh(t, "test $(("+sent()+" - "+before+")) -gt $((100000 / 1500))")
	})

	t.Run("an earlier release's image is served, with a warning", func(t *testing.T) {
		lab.Sh(t, `: >"$(muster image path a)/boot/lua/local.lua"`)
		const ignored, jumbo = "drivers, serial_port and serial_speed have no effect on r01n01", "r01n01 may hang in the loader"
		lab.Sh(t, choose(`drivers = ["oce"]`), "warning: the image a is from an earlier muster", ignored, jumbo)
		lab.Is(t, "muster apply --check", "")
		lab.Sh(t, "muster doctor | grep '^warning *images'", ignored, jumbo)
		if got := lease(t, first, storm.AsLoader); got.RootPath() != "10.5.0.1:/var/lib/muster/images/a/root" {
			t.Error(got.Summary())
		}
	})
}
