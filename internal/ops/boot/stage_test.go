package boot

import (
	"maps"
	"os"
	"path/filepath"
	"testing"
)

func TestLogIsFollowedOverPartLinesAndRotation(t *testing.T) {
	const ack, sent = "Dec 25 17:43:01 dnsmasq-dhcp[26]: DHCPACK(eth0) 10.5.1.1 02:1a:b0:00:00:01 r01n01\n",
		"Dec 25 17:43:01 dnsmasq-tftp[26]: sent /images/a/root/boot/pxeboot to 10.5.1.10\n"
	path := filepath.Join(t.TempDir(), "log")
	write := func(text string) {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	write(sent) // from an earlier boot
	log := tail(path)
	for _, step := range []struct {
		text string
		want map[string]Stage
	}{
		{sent + ack + sent[:len(sent)-2], map[string]Stage{"10.5.1.1": DHCP}},
		{sent + ack + sent, map[string]Stage{"10.5.1.10": Loader}},
		{sent + ack + sent + "Dec 25 17:43:02 dnsmasq-tftp[26]: failed sending /x to 10.5.1.2\n", nil},
		{ack, map[string]Stage{"10.5.1.1": DHCP}},
		{ack + "Dec 25 17:43:02 dnsmasq-tftp[26]: error 8 User aborted the transfer received from 10.5.1.10\n" + sent, nil},
	} {
		write(step.text)
		if got := log.newStages(); !maps.Equal(got, step.want) {
			t.Errorf("after %q: got %v, want %v", step.text, got, step.want)
		}
	}
}
