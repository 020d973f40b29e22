package dhcptftp_test

import (
	"testing"

	"muster/lab/labtest"
	"muster/racks"
)

func TestDiscoverInTheLab(t *testing.T) {
	lab := labtest.New(t, 0, "[services]", "nfs = false", "scheduler = false", "ganglia = false", "nagios = false")
	powerOn := func(last byte) {
		mac := racks.MAC{2, 0, 0, 0, 0, last}
		if err := lab.Plug(t.Context(), mac); err != nil {
			t.Fatal(err)
		}
		lab.Eventually(t, "cat /var/log/muster-dnsmasq.log", mac.String())
	}
	lab.Fails(t, "muster discover --add", "no unknown machine")
	lab.Fails(t, "muster discover --rack 2", "--rack goes with --add")

	powerOn(9)
	lab.Eventually(t, "muster discover --long", "10.5.255.")

	lab.Sh(t, "sed -i /^pool/d /etc/muster/cluster.toml; muster apply")
	powerOn(8)
	lab.Is(t, "muster discover", "02:00:00:00:00:09\n02:00:00:00:00:08")
	lab.Is(t, "muster discover --prefix 3C-EC --json", "[]")

	lab.Sh(t, "muster discover --watch --add --rack 3 --unit 5 --count 2 >/var/names 2>/var/notes </dev/null &")
	lab.Eventually(t, "cat /var/notes", "watching")
	powerOn(7)
	powerOn(6)
	lab.Eventually(t, "cat /var/names", "r03n01\nr03n02")
	lab.Eventually(t, "ssh -n r03n02 hostname", "r03n02")
	lab.Sh(t, "muster discover --add --rack 4")
	lab.Is(t, "muster nodes --csv | cut -d, -f1,2,5 | sed 's/02:00:00:00:00://' | xargs", "name,mac,unit r03n01,07,5 r03n02,06,6 r04n01,09, r04n02,08,")
	lab.Fails(t, "muster discover --watch --count 1 --timeout 1ms", "only 0 of 1 machines")
}
