package ganglia_test

import (
	"testing"

	"muster/lab/labtest"
)

func TestFreeBSDNodesReturnAfterTheHeadsCollectorRestarts(t *testing.T) {
	lab := labtest.FreeBSD(t)
	const readCollector = "bash -c 'cat </dev/tcp/127.0.0.1/8649'" // The head may have no nc.
	lab.Sh(t, "systemctl restart ganglia-monitor")
	for _, name := range lab.Nodes {
		for metric, command := range map[string]string{
			"os_release":         "uname -r",
			"muster_image":       "cat /etc/muster-image",
			"muster_disk_layout": "sed -n s/^version=//p /etc/muster/diskprep.status",
			"muster_disk_state":  "sed -n s/^state=//p /etc/muster/diskprep.status",
		} {
			want := `NAME="` + metric + `" VAL="` + lab.On(name).Sh(t, command) + `"`
			lab.Eventually(t, metricsOf(name, readCollector), want)
		}
	}
}

func TestFreeBSDNodesHearEachOtherByMulticast(t *testing.T) {
	lab := labtest.FreeBSD(t)
	listener, sender := lab.On(lab.Nodes[0]), lab.On(lab.Nodes[1])
	startProbe(t, listener, multicast)
	startProbe(t, sender, multicast)
	const want = `NAME="os_name" VAL="FreeBSD"`
	listener.Eventually(t, metricsOf(lab.Nodes[1], readProbe), want)
	listener.Sh(t, probeService+"onerestart")
	listener.Eventually(t, metricsOf(lab.Nodes[1], readProbe), want)
}
