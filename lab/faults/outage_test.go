package faults

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

func TestOutages(t *testing.T) {
	t.Parallel()
	cluster := labtest.New(t, 3).EitherHead(t)
	demo := cluster.As("demo")

	t.Run("a full disk", func(t *testing.T) {
		// The site and the generated files move to a disk of 1 MB.
		cluster.Sh(t, `mkdir $scratch/small; mount -t tmpfs -o size=1m tmpfs $scratch/small
			for dir in $site $state/dnsmasq $private/secrets; do cp -a $dir $scratch/small; mount --bind $scratch/small/${dir##*/} $dir; done`)
		checkFullDisk(t, cluster, "cat /dev/zero >$scratch/small/filler 2>/dev/null || true", "rm $scratch/small/filler")
		cluster.Sh(t, "muster node remove r09n01; for dir in $site $state/dnsmasq $private/secrets; do umount $dir; cp -a $scratch/small/${dir##*/}/. $dir; done")
	})

	t.Run("each daemon is killed", func(t *testing.T) {
		for process, unit := range map[string]string{
			"dnsmasq": "dnsmasq", "sge_qmaster": "gridengine-master", "gmond": "ganglia-monitor", "gmetad": "gmetad",
			"nagios4": "nagios4", "ganesha.nfsd": "nfs-ganesha", "rpcbind": "rpcbind",
		} {
			cluster.Sh(t, labtest.Kill(process))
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

	t.Run("a rack is cut off", func(t *testing.T) { checkLostRack(t, cluster) })
}

// checkFullDisk takes the scripts that fill the disk and free it. It adds r09n01.
func checkFullDisk(t *testing.T, cluster *labtest.Lab, fill, free string) {
	before := cluster.Sh(t, fill+"; cat $site/nodes.csv")
	cluster.Fails(t, "muster node add 020000000051 --rack 9", "no space left")
	cluster.Is(t, "cat $site/nodes.csv", before)

	cluster.Sh(t, free+"; muster node add --no-apply 020000000051 --rack 9")
	before = cluster.Sh(t, fill+"; cat $state/dnsmasq/* $state/secrets/store")
	cluster.Fails(t, "muster apply", "no space left")
	cluster.Is(t, "cat $state/dnsmasq/* $state/secrets/store", before)
	cluster.Sh(t, free)
	converges(t, cluster)
}

// checkLostRack runs on either head, whose nodes are all in rack 1. It adds a node in rack 9.
func checkLostRack(t *testing.T, cluster *labtest.Lab) {
	head, ports := cluster.HeadPlatform(), ""
	folded := fmt.Sprintf("r01n[01-%02d]", len(cluster.Nodes))
	for n := range cluster.Nodes {
		ports += " m" + lab.MachineID(lab.NodeMAC(n+1))
	}
	cluster.Sh(t, `edit 's/^\[nagios\]/&\ncheck_seconds = 3/' $site/cluster.toml; muster apply`)
	// It prints how many of the rack's nodes, and the rack itself, Nagios has found up since $since.
	up := `awk -F = -v since=$since '/^[a-z]+ \{/ { host = /^hoststatus/ } /^\thost_name=/ { ours = host && $2 ~ /^r01n|^rack_1$/ }
		/^\tcurrent_state=/ { down = $2 } ours && /^\tlast_check=/ { up += !down && $2 >= since } END { print up + 0, "up" }' ` + head.NagiosVar + "/status.dat"
	allUp := func() {
		since := cluster.Sh(t, `now=$(date +%s); for host in rack_1 `+strings.Join(cluster.Nodes, " ")+`; do
			echo "[$now] SCHEDULE_FORCED_HOST_CHECK;$host;$now"; done >`+head.NagiosVar+"/rw/nagios.cmd; echo $now")
		cluster.Eventually(t, "sleep 1; since="+since+"; "+up, fmt.Sprintf("%d up", len(cluster.Nodes)+1))
	}
	allUp()
	// A service that is still failing from a boot would send its own alert at the cut.
	cluster.Eventually(t, `sleep 1; awk -F = '/^[a-z]+ \{/ { service = /^servicestatus/ } /^\thost_name=/ { ours = service && $2 ~ /^r01n/ }
		ours && /^\tcurrent_state=/ { failing += $2 != 0 } END { print "failing: " failing "." }' `+head.NagiosVar+"/status.dat", "failing: 0.")
	log := "tail -c +" + cluster.Sh(t, "wc -c <"+head.NagiosLog) + " " + head.NagiosLog
	reconnect := func() { cluster.Outer().Sh(t, "for port in"+ports+"; do ip link set $port master switch; done") }
	t.Cleanup(reconnect)
	cluster.Outer().Sh(t, "for port in"+ports+"; do ip link set $port nomaster; done")
	cluster.Eventually(t, "sleep 1; "+log+" | grep -ac 'HOST ALERT: r01n0.;UNREACHABLE;HARD'", strconv.Itoa(len(cluster.Nodes)))
	alerts := cluster.Sh(t, log+" | grep -a ' NOTIFICATION: ' | grep -aE 'r01n|rack'", "rack_1;DOWN")
	if strings.Count(alerts, "\n") > 0 {
		t.Errorf("more than one alert:\n%s", alerts)
	}
	cluster.Is(t, "muster nodes --fold --state unreachable", folded)
	cluster.Sh(t, "muster node add 020000000052 --rack 9")
	converges(t, cluster)
	reconnect()
	cluster.Eventually(t, "muster nodes --fold --state reachable --state idle", folded)
	allUp()
}
