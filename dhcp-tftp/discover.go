package dhcptftp

import (
	"bufio"
	"cmp"
	"io"
	"net/netip"
	"slices"
	"strings"
	"time"

	"muster/racks"
)

// offAfter is a silence that means a machine was switched off. One with a lease from the pool renews it sooner.
const offAfter = 15 * time.Minute

// UnknownMAC is a machine that asks for DHCP and that the site does not know.
type UnknownMAC struct {
	MAC      string     `json:"mac"`
	First    time.Time  `json:"first"` // since it was last switched on
	Last     time.Time  `json:"last"`
	Requests int        `json:"requests"`
	Address  netip.Addr `json:"address,omitzero"` // leased from the pool

	line int // of its first request: the log's times are whole seconds
}

// UnknownMACs lists the unknown machines that have asked since a time, in the order in which they were switched on.
func UnknownMACs(site *racks.Site, since time.Time) (found []UnknownMAC, err error) {
	err = readLog(func(log io.Reader) error {
		found, err = readUnknownMACs(log, site, since, time.Now())
		return err
	})
	return found, err
}

func readUnknownMACs(log io.Reader, site *racks.Site, since, now time.Time) ([]UnknownMAC, error) {
	known := make(map[racks.MAC]bool, len(site.Nodes))
	for _, node := range site.Nodes {
		for _, mac := range node.MACs() {
			known[mac] = true
		}
	}
	asking := map[racks.MAC]*UnknownMAC{}
	lines := bufio.NewScanner(log)
	for number := 0; lines.Scan(); number++ {
		message, ok := parseDHCPLine(lines.Text(), now)
		if !ok || known[message.mac] {
			continue
		}
		unknownMAC := asking[message.mac]
		switch {
		case message.kind == "DISCOVER" || message.kind == "REQUEST":
			if unknownMAC == nil || message.time.Sub(unknownMAC.Last) > offAfter {
				unknownMAC = &UnknownMAC{MAC: message.mac.String(), First: message.time, line: number}
				asking[message.mac] = unknownMAC
			}
			unknownMAC.Last, unknownMAC.Requests = message.time, unknownMAC.Requests+1
		case message.kind == "ACK" && message.remark != "":
			// The remark is a name, so it was a node then, such as a board that has since been swapped out.
			delete(asking, message.mac)
		case unknownMAC != nil && (message.kind == "OFFER" || message.kind == "ACK") && site.Network.Pool.Contains(message.address):
			unknownMAC.Address = message.address
		}
	}
	unknownMACs := []UnknownMAC{}
	for _, unknownMAC := range asking {
		if !unknownMAC.Last.Before(since.Truncate(time.Second)) {
			unknownMACs = append(unknownMACs, *unknownMAC)
		}
	}
	slices.SortFunc(unknownMACs, func(a, b UnknownMAC) int { return cmp.Compare(a.line, b.line) })
	return unknownMACs, lines.Err()
}

// dhcpLine is "Dec 25 17:00:00 dnsmasq-dhcp[7]: DHCPKIND(eth0) [ADDRESS] MAC [remark]".
type dhcpLine struct {
	time    time.Time
	kind    string
	address netip.Addr
	mac     racks.MAC
	remark  string
}

func parseDHCPLine(line string, now time.Time) (message dhcpLine, ok bool) {
	prefix, rest, _ := strings.Cut(line, "]: ")
	rest, isDHCP := strings.CutPrefix(rest, "DHCP")
	if !isDHCP {
		return message, false
	}
	message.kind, rest, _ = strings.Cut(rest, "(")
	fields := strings.Fields(rest)
	if len(fields) < 2 {
		return message, false
	}
	if address, err := netip.ParseAddr(fields[1]); err == nil && len(fields) > 2 {
		message.address, fields = address, fields[1:]
	}
	mac, err := racks.ParseMAC(fields[1])
	message.mac, message.remark = mac, strings.Join(fields[2:], " ")
	message.time, ok = parseLogTime(prefix, now)
	return message, ok && err == nil
}
