package mail

import (
	"net/netip"
	"strings"
	"testing"
)

func TestOctetPrefixes(t *testing.T) {
	for network, want := range map[string]string{
		"10.0.0.0/8":      "10",
		"10.4.0.0/15":     "10.4 10.5",
		"10.5.0.0/16":     "10.5",
		"172.16.252.0/22": "172.16.252 172.16.253 172.16.254 172.16.255",
		"192.168.1.4/30":  "192.168.1.4 192.168.1.5 192.168.1.6 192.168.1.7",
	} {
		if got := strings.Join(octetPrefixes(netip.MustParsePrefix(network)), " "); got != want {
			t.Errorf("%s: %s, want %s", network, got, want)
		}
	}
}
