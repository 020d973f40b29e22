package faults

import (
	"strings"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

func TestOutages(t *testing.T) {
	t.Parallel()
	cluster := labtest.New(t, 3)
	demo := cluster.As("demo")

	t.Run("a full disk", func(t *testing.T) {
		// The site and the generated files move to a disk of 1 MB.
		cluster.Sh(t, `mkdir /run/small; mount -t tmpfs -o size=1m tmpfs /run/small
			for dir in /etc/muster /var/lib/muster/dnsmasq /var/lib/muster.private/secrets; do cp -a $dir /run/small; mount --bind /run/small/${dir##*/} $dir; done`)
		const fill = "cat /dev/zero >/run/small/filler 2>/dev/null || true"
		before := cluster.Sh(t, fill+"; cat /etc/muster/nodes.csv")
		cluster.Fails(t, "muster node add 020000000051 --rack 9", "no space left")
		cluster.Is(t, "cat /etc/muster/nodes.csv", before)

		cluster.Sh(t, "rm /run/small/filler; muster node add --no-apply 020000000051 --rack 9")
		before = cluster.Sh(t, fill+"; cat /var/lib/muster/dnsmasq/* /var/lib/muster/secrets/store")
		cluster.Fails(t, "muster apply", "no space left")
		cluster.Is(t, "cat /var/lib/muster/dnsmasq/* /var/lib/muster/secrets/store", before)
		cluster.Sh(t, "rm /run/small/filler")
		converges(t, cluster)
		cluster.Sh(t, "muster node remove r09n01; for dir in /etc/muster /var/lib/muster/dnsmasq /var/lib/muster.private/secrets; do umount $dir; cp -a /run/small/${dir##*/}/. $dir; done")
	})

	t.Run("each daemon is killed", func(t *testing.T) {
		for process, unit := range map[string]string{
			"dnsmasq": "dnsmasq", "sge_qmaster": "gridengine-master", "gmond": "ganglia-monitor", "gmetad": "gmetad",
			"nagios4": "nagios4", "ganesha.nfsd": "nfs-ganesha", "rpcbind": "rpcbind",
		} {
			cluster.Sh(t, "kill -KILL $(pgrep -x "+process+"); while pgrep -x "+process+"; do sleep 0.1; done")
			cluster.Sh(t, "muster apply", unit+" is not running")
		}
		converges(t, cluster)
	})

	t.Run("the head restarts under a running job", func(t *testing.T) {
		job := demo.Sh(t, `echo 'touch started; until [ -e go ]; do sleep 0.2; done; echo survived' | qsub -terse -cwd -j y -o result`)
		demo.Eventually(t, "ls", "started")
		for _, position := range []string{"off", "on"} {
			if err := cluster.Switch(t.Context(), position, "head"); err != nil {
				t.Fatal(err)
			}
		}
		converges(t, cluster)
		demo.Sh(t, "touch go")
		demo.Eventually(t, "cat result", "survived")
		cluster.Eventually(t, "qacct -j "+job+" | xargs", "failed 0 exit_status 0")
	})

	t.Run("a rack is cut off", func(t *testing.T) {
		cluster.Sh(t, `sed -i 's/^\[nagios\]/&\ncheck_seconds = 3/' /etc/muster/cluster.toml; muster apply`)
		cluster.Is(t, "nagios-checks | grep -c ' OK'", "12")
		ports := ""
		for n := range 3 {
			ports += " m" + lab.MachineID(lab.NodeMAC(n+1))
		}
		cluster.Sh(t, ": >/var/log/nagios4/nagios.log")
		cluster.Outer().Sh(t, "for port in"+ports+"; do ip link set $port nomaster; done")
		cluster.Eventually(t, "grep -ac 'HOST ALERT: r01n0.;UNREACHABLE;HARD' /var/log/nagios4/nagios.log", "3")
		alerts := cluster.Sh(t, "grep -a ' NOTIFICATION: ' /var/log/nagios4/nagios.log | grep -a 'r01n\\|rack'", "rack_1;DOWN")
		if strings.Count(alerts, "\n") > 0 {
			t.Errorf("more than one alert:\n%s", alerts)
		}
		cluster.Is(t, "muster nodes --fold --state unreachable", "r01n[01-03]")
		cluster.Sh(t, "muster node add 020000000052 --rack 9")
		converges(t, cluster)
		cluster.Outer().Sh(t, "for port in"+ports+"; do ip link set $port master switch; done")
		cluster.Eventually(t, "muster nodes --fold --state idle", "r01n[01-03]")
	})
}
