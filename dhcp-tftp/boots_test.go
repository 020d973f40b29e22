package dhcptftp

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"muster/racks"
)

func TestBootsAreToldApartInTheLog(t *testing.T) {
	site, err := racks.ParseNodes("name,ip,mac,second_mac,image\nn1,10.5.1.1,02:00:00:00:00:0a,02:00:00:00:00:0b,a\n")
	if err != nil {
		t.Fatal(err)
	}
	site.Resolve()
	// dnsmasq's lines, by a letter. Each comes a second after the one before, or at + ten minutes.
	lines := map[rune]string{
		'd': "dhcp[7]: DHCPDISCOVER(eth0) 02:00:00:00:00:0a ",
		'a': "dhcp[7]: DHCPACK(eth0) 10.5.1.1 02:00:00:00:00:0a n1",
		'D': "dhcp[7]: DHCPDISCOVER(eth0) 02:00:00:00:00:0b ",
		'A': "dhcp[7]: DHCPACK(eth0) 10.5.1.1 02:00:00:00:00:0b n1",
		'n': "dhcp[7]: DHCPDISCOVER(eth0) 02:00:00:00:00:0a no address available",
		'p': "dhcp[7]: DHCPACK(eth0) 10.5.255.7 02:00:00:00:00:0a ",
		'e': "tftp[7]: error 8 User aborted the transfer received from 10.5.1.1",
		's': "tftp[7]: sent /images/a/root/boot/loader.efi to 10.5.1.1",
		'o': "tftp[7]: sent /images/a/root/boot/loader.efi to 10.5.1.10",
		'f': "tftp[7]: failed sending /images/a/root/boot/loader.efi to 10.5.1.1",
		'c': "tftp[7]: cannot access /images/a/root/boot/loader.efi: Permission denied",
		'+': "dhcp[7]: read /dhcp-hosts",
	}
	for events, want := range map[string]string{
		"s":         "",
		"nnn":       "0a asked no",
		"dp":        "0a asked",
		"ddao":      "0a leased",
		"dac":       "0a leased cannot",
		"da+c":      "0a leased",
		"daesf":     "0a leased failed",
		"daess":     "0a fetched",
		"daessdda":  "0a started",
		"dasdaDAs":  "0a started, 0b fetched",
		"dasdada":   "0a started, 0a leased",
		"daes":      "0a leased",
		"daessdaes": "0a fetched, 0a leased",
		"dasdas":    "0a fetched, 0a fetched",
		"das+da":    "0a fetched, 0a leased",
	} {
		at, log := time.Date(2026, 12, 31, 23, 59, 58, 0, time.UTC), ""
		for _, event := range events {
			if at = at.Add(time.Second); event == '+' {
				at = at.Add(10 * time.Minute)
			}
			log += fmt.Sprintf("%s dnsmasq-%s\n", at.Format(time.Stamp), lines[event])
		}
		boots, err := readBoots(strings.NewReader(log), site.Nodes, at)
		var got []string
		for _, boot := range boots[site.Nodes[0]] {
			step := "asked"
			for i, taken := range []time.Time{boot.Leased, boot.Fetched, boot.Started} {
				if !taken.IsZero() {
					step = []string{"leased", "fetched", "started"}[i]
				}
			}
			fault, _, _ := strings.Cut(boot.Fault, " ")
			got = append(got, strings.TrimSpace(boot.MAC.String()[15:]+" "+step+" "+fault))
		}
		if strings.Join(got, ", ") != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", events, got, err, want)
		}
	}
}
