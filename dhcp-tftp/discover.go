package dhcptftp

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/netip"
	"os"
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
func UnknownMACs(site *racks.Site, since time.Time) ([]UnknownMAC, error) {
	var logs []io.Reader
	// logrotate and newsyslog give the last log different names.
	for _, path := range []string{LogFile + ".1", LogFile + ".0", LogFile} {
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) && path != LogFile {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("dnsmasq's log, which only root reads and `muster apply` starts: %w", err)
		}
		defer func() { _ = file.Close() }()
		logs = append(logs, file)
	}
	return readUnknownMACs(io.MultiReader(logs...), site, since, time.Now())
}

func readUnknownMACs(log io.Reader, site *racks.Site, since, now time.Time) ([]UnknownMAC, error) {
	known := make(map[racks.MAC]bool, len(site.Nodes))
	for _, node := range site.Nodes {
		known[node.MAC] = true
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
		case message.kind == "ACK" && message.hasRemark:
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

	hasRemark bool
}

func parseDHCPLine(line string, now time.Time) (message dhcpLine, ok bool) {
	prefix, rest, _ := strings.Cut(line, "]: ")
	rest, isDHCP := strings.CutPrefix(rest, "DHCP")
	if !isDHCP || len(prefix) < len(time.Stamp) {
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
	stamp, timeErr := time.Parse(time.Stamp, prefix[:len(time.Stamp)])
	// The log has no years, so a date ahead of today is last year's.
	for year := now.Year(); message.time.IsZero() || message.time.Sub(now) > 24*time.Hour; year-- {
		message.time = time.Date(year, stamp.Month(), stamp.Day(), stamp.Hour(), stamp.Minute(), stamp.Second(), 0, now.Location())
	}
	mac, macErr := racks.ParseMAC(fields[1])
	message.mac, message.hasRemark = mac, len(fields) > 2
	return message, timeErr == nil && macErr == nil
}
