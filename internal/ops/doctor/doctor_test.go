package doctor_test

import (
	"strings"
	"testing"

	"muster/lab/labtest"
)

func TestDoctorFindsEachBreakAndItsAdviceFixesIt(t *testing.T) {
	lab := labtest.New(t, 1)
	lab.Sh(t, `mkdir -p /var/lib/muster/images/tiny/root/boot/kernel; cd /var/lib/muster/images/tiny/root/boot
echo x | tee pxeboot loader.efi kernel/kernel; muster image use tiny @all`)
	lab.Eventually(t, "muster doctor", "fetched the BIOS and UEFI loaders of tiny")
	// Nagios would start the stopped scheduler before doctor saw it.
	lab.Sh(t, `echo "[0] DISABLE_SVC_CHECK;head;scheduler" >/var/lib/nagios4/rw/nagios.cmd`)
	lab.Eventually(t, `awk '/service_description=/ { mine = /=scheduler$/ } mine' /var/lib/nagios4/status.dat`, "active_checks_enabled=0")
	lab.As("demo").Fails(t, "muster doctor", "run this as root")

	const loader = " /var/lib/muster/images/tiny/root/boot/loader.efi"
	for _, c := range []struct{ name, harm, failures, advice, fix string }{
		{"a bad line", "echo junk >>/etc/muster/nodes.csv", "site", "nodes.csv:3", "sed -i /junk/d /etc/muster/nodes.csv"},
		{"an unreadable loader", "chmod 600" + loader, "tftp", "let everyone read it", "chmod 644" + loader},
		{"an edit not applied", "muster node add 02:00:00:00:00:09 --no-apply", "settings dhcp dns qmaster", "no lease for r01n02", "muster node remove r01n02 --no-apply"},
		{"no scheduler", "qconf -kt scheduler", "qmaster", "qconf -at scheduler", "qconf -at scheduler"},
		{"a full disk", "mount -t tmpfs -o size=4k tmpfs /home; mkdir /home/apps; echo >/home/filler", "space", "/home has 0 MiB free", "umount /home"},
		{
			"dead daemons", labtest.Kill("sge_qmaster|ganesha.nfsd|gmond|dnsmasq"), "daemons settings dhcp tftp nfs dns qmaster ganglia",
			"not running: dnsmasq, nfs-ganesha, gridengine-master, ganglia-monitor", "muster apply",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			lab.Sh(t, c.harm)
			defer lab.Sh(t, c.fix)
			out := lab.Fails(t, "muster doctor", c.advice)
			var failures []string
			for line := range strings.Lines(out) {
				if fields := strings.Fields(line); fields[0] == "failed" {
					failures = append(failures, fields[1])
				}
			}
			if strings.Join(failures, " ") != c.failures {
				t.Errorf("want %s to fail:\n%s", c.failures, out)
			}
		})
	}
	lab.Eventually(t, "muster doctor", "the head matches the site")
}
