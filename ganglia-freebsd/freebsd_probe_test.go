package ganglia_test

import (
	_ "embed"
	"regexp"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"muster/lab/labtest"
)

const (
	probeService = "env gmond_conf=/tmp/probe.conf gmond_pidfile=/tmp/probe.pid /usr/local/etc/rc.d/gmond "
	readProbe    = "nc -d 127.0.0.1 18649"
)

var (
	//go:embed testdata/probe.conf
	probeConfig string

	unicast   = strings.NewReplacer("SEND", "host = 127.0.0.1", "RECEIVE", "bind = 127.0.0.1")
	multicast = strings.NewReplacer("SEND", "mcast_join = 239.2.11.72", "RECEIVE", "mcast_join = 239.2.11.72 bind = 239.2.11.72")

	metricElement = regexp.MustCompile(`<METRIC NAME="([^"]*)" VAL="([^"]*)"`)
)

// startProbe runs a second gmond on a node, through the port's rc script, until the test ends.
func startProbe(t *testing.T, node labtest.Shell, channels *strings.Replacer) {
	t.Helper()
	config := shellescape.Quote(channels.Replace(probeConfig))
	node.Sh(t, "echo "+config+" >/tmp/probe.conf; "+probeService+"onestart")
	t.Cleanup(func() { node.Sh(t, probeService+"onestop") })
}

// metricsOf narrows a command that prints gmond's XML to one host's part.
func metricsOf(node, read string) string {
	return read + ` | sed -n '/<HOST NAME="` + node + `[".]/,/<.HOST>/p'`
}

func parseMetrics(dump string) map[string]string {
	metrics := map[string]string{}
	for _, match := range metricElement.FindAllStringSubmatch(dump, -1) {
		metrics[match[1]] = match[2]
	}
	return metrics
}
