package dhcptftp

import (
	"bufio"
	"io"
	"net/netip"
	"regexp"
	"strings"
	"time"

	"muster/racks"
)

const (
	// loaderStart is the longest that a loader takes to ask for its address. A later request is the firmware's, after a reset.
	loaderStart = 2 * time.Minute
	// requestGap is the longest pause between the repeats of one request.
	requestGap = 2 * time.Minute
	// fetchStart is the longest that firmware takes from its lease to asking for the loader.
	fetchStart = 10 * time.Second
)

var (
	tftpLine = regexp.MustCompile(`dnsmasq-tftp\[\d+\]: (.* (?:to|for|from) (\d+\.\d+\.\d+\.\d+))$`)
	// unreadableLine names an image, but no client.
	unreadableLine = regexp.MustCompile(`dnsmasq-tftp\[\d+\]: (cannot access \S*/([^/]+)/root/.*)`)
)

// Boot is one attempt of a node to boot, as dnsmasq saw it. A step that it did not take has the zero time.
type Boot struct {
	MAC     racks.MAC
	Asked   time.Time // the firmware's first request for an address
	Leased  time.Time
	Fetched time.Time // the loader was sent by TFTP
	Started time.Time // the loader asked for the address again
	File    string    // the loader's path
	Fault   string    // dnsmasq's last complaint

	heard time.Time
}

// Boots gives the attempts of each of the nodes that dnsmasq's log has, oldest first.
func Boots(nodes []*racks.Node) (boots map[*racks.Node][]Boot, err error) {
	err = readLog(func(log io.Reader) error {
		boots, err = readBoots(log, nodes, time.Now())
		return err
	})
	return boots, err
}

func readBoots(log io.Reader, nodes []*racks.Node, now time.Time) (map[*racks.Node][]Boot, error) {
	byMAC, byAddress := map[racks.MAC]*racks.Node{}, map[netip.Addr]*racks.Node{}
	for _, node := range nodes {
		byAddress[node.IP] = node
		for _, mac := range node.MACs() {
			byMAC[mac] = node
		}
	}
	boots := map[*racks.Node][]Boot{}
	lines := bufio.NewScanner(log)
	for lines.Scan() {
		if message, ok := parseDHCPLine(lines.Text(), now); ok {
			if node := byMAC[message.mac]; node != nil {
				boots[node] = addDHCP(boots[node], node, message)
			}
		} else if match := tftpLine.FindStringSubmatch(lines.Text()); match != nil {
			address, _ := netip.ParseAddr(match[2])
			at, ok := parseLogTime(lines.Text(), now)
			if node := byAddress[address]; ok && len(boots[node]) > 0 {
				boots[node] = addTFTP(boots[node], at, match[1])
			}
		} else if match := unreadableLine.FindStringSubmatch(lines.Text()); match != nil {
			at, _ := parseLogTime(lines.Text(), now)
			for node, its := range boots {
				if len(its) > 0 && node.Image == match[2] && at.Sub(its[len(its)-1].heard) <= fetchStart {
					boots[node] = addTFTP(its, at, match[1])
				}
			}
		}
	}
	return boots, lines.Err()
}

func addDHCP(boots []Boot, node *racks.Node, message dhcpLine) []Boot {
	if message.kind == "DISCOVER" && (len(boots) == 0 || !boots[len(boots)-1].mayAsk(message)) {
		boots = append(boots, Boot{MAC: message.mac, Asked: message.time})
	}
	if len(boots) == 0 {
		return nil
	}
	last := &boots[len(boots)-1]
	last.heard = message.time
	switch {
	case message.kind == "ACK" && message.address == node.IP && last.Fetched.IsZero():
		last.Leased, last.Fault = message.time, ""
	case message.kind == "ACK" && message.address == node.IP && last.Started.IsZero():
		last.Started = message.time
	case message.kind != "ACK" && message.remark != "":
		last.Fault = message.remark
	}
	return boots
}

// mayAsk says whether a request for an address can be part of this boot: a repeat of the firmware's, or the loader's.
func (b Boot) mayAsk(message dhcpLine) bool {
	switch {
	case b.MAC != message.mac:
		return false
	case b.Leased.IsZero():
		return message.time.Sub(b.heard) <= requestGap
	}
	return !b.Fetched.IsZero() && b.Started.IsZero() && message.time.Sub(b.Fetched) <= loaderStart
}

func addTFTP(boots []Boot, at time.Time, text string) []Boot {
	if last := &boots[len(boots)-1]; !last.Started.IsZero() {
		// No loader fetches itself, so that request was the firmware's, trying again.
		again := Boot{MAC: last.MAC, Asked: last.Started, Leased: last.Started}
		last.Started = time.Time{}
		boots = append(boots, again)
	}
	last := &boots[len(boots)-1]
	if sent, isSent := strings.CutPrefix(text, "sent "); isSent && strings.HasPrefix(last.Fault, "error ") {
		// Firmware first asks for the size alone and ends that transfer with an error, which dnsmasq then logs as sent.
		last.Fault = ""
	} else if isSent {
		last.File, _, _ = strings.Cut(sent, " ")
		last.Fetched, last.Fault = at, ""
	} else {
		last.Fetched, last.Fault = time.Time{}, text
	}
	return boots
}
