package logs_test

import (
	"testing"

	"muster/lab/labtest"
)

func TestLongBurstOfLinesWaitsForABusySyslogd(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	before := l.Sh(t, "sysctl -n net.inet.udp.recvspace")
	l.Is(t, "service muster_syslog restart >/dev/null; sysctl -n net.inet.udp.recvspace", before)
	t.Log(l.Sh(t, `cd /var/log/muster-nodes; server=$(cat /var/run/muster_syslog.pid); trap 'kill -CONT $server' EXIT
kill -STOP $server
ssh -n r01n01 "jot -w 'pci0: a line as long as those of a kernel that boots, number ' 1500 | logger -t burst$$ -h 10.5.0.1 -P 515"
start=$(date +%s.%N); kill -CONT $server
for try in $(jot 600); do [ $(grep -ac burst$$ r01n01.log) -lt 1500 ] || break; sleep 0.5; done
echo "$(grep -ac burst$$ r01n01.log) lines filed in $(echo "$(date +%s.%N) - $start" | bc) s"`, "1500 lines filed"))
}
