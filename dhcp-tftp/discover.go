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

// Stranger is a machine that asks for DHCP and that the site does not know.
type Stranger struct {
	MAC      string     `json:"mac"`
	First    time.Time  `json:"first"` // since it was last switched on
	Last     time.Time  `json:"last"`
	Requests int        `json:"requests"`
	Address  netip.Addr `json:"address,omitzero"` // lent from the pool

	line int // of its first request: the log's times are whole seconds
}

// Strangers lists the unknown machines that have asked since a time, in the order in which they were switched on.
func Strangers(site *racks.Site, since time.Time) ([]Stranger, error) {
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
	return readStrangers(io.MultiReader(logs...), site, since, time.Now())
}

func readStrangers(log io.Reader, site *racks.Site, since, now time.Time) ([]Stranger, error) {
	known := make(map[racks.MAC]bool, len(site.Nodes))
	for _, node := range site.Nodes {
		known[node.MAC] = true
	}
	asking := map[racks.MAC]*Stranger{}
	lines := bufio.NewScanner(log)
	for number := 0; lines.Scan(); number++ {
		message, ok := parseDHCPLine(lines.Text(), now)
		if !ok || known[message.mac] {
			continue
		}
		stranger := asking[message.mac]
		switch {
		case message.kind == "DISCOVER" || message.kind == "REQUEST":
			if stranger == nil || message.time.Sub(stranger.Last) > offAfter {
				stranger = &Stranger{MAC: message.mac.String(), First: message.time, line: number}
				asking[message.mac] = stranger
			}
			stranger.Last, stranger.Requests = message.time, stranger.Requests+1
		case message.kind == "ACK" && message.hasRemark:
			// The remark is a name, so it was a node then, such as a board that has since been swapped out.
			delete(asking, message.mac)
		case stranger != nil && (message.kind == "OFFER" || message.kind == "ACK") && site.Network.Pool.Contains(message.address):
			stranger.Address = message.address
		}
	}
	strangers := []Stranger{}
	for _, stranger := range asking {
		if !stranger.Last.Before(since.Truncate(time.Second)) {
			strangers = append(strangers, *stranger)
		}
	}
	slices.SortFunc(strangers, func(a, b Stranger) int { return cmp.Compare(a.line, b.line) })
	return strangers, lines.Err()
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
