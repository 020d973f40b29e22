package imports

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Vendors differ in their columns, and so do releases of one vendor's software.
// A row is therefore read by the shape of its words, not by their places.
var (
	macSpelling = regexp.MustCompile(`^(?i)([0-9a-f]{1,2}([:-][0-9a-f]{1,2}){5}|[0-9a-f]{4}([.-][0-9a-f]{4}){2}|[0-9a-f]{6}-?[0-9a-f]{6})$`)
	// macLike also takes a damaged MAC, so that its row is refused and not skipped.
	macLike     = regexp.MustCompile(`^(\w{1,3}(:\w{1,3}){4,6}|\w{2}(-\w{2}){5}|\w{3,5}(\.\w{3,5}){2}|\w{4}(-\w{4}){2}|[[:xdigit:]]{5,7}-\w{5,7})$`)
	procurveMAC = regexp.MustCompile(`^\w{6}-\w{6}$`)
	// portName takes Gi1/0/7, Port-channel1, xe-0/0/3:0.0 and 1/1/30, but no bare number.
	portName = regexp.MustCompile(`^(\d*[A-Za-z][A-Za-z-]*|\d+/[A-Za-z]?)\d+([/:.]\d+)*$`)
	// notAPort marks the switch's own addresses, and those behind a tunnel or a filter.
	notAPort  = regexp.MustCompile(`^(?i)(cpu|router|switch|self|management|mgmt|system|internal|drop|sup-eth.*|(vl|vlan|vlan-interface|irb\.|vx|vxlan|nve|vtep\.)\d.*)$`)
	entryType = regexp.MustCompile(`^(?i)(dynamic|static|learn|learned)$`)

	// knownHeading has the layouts that the tests have samples of.
	knownHeading = regexp.MustCompile(`^(?i)(` + strings.Join([]string{
		`vlan mac address type ((learn age|protocols) )?ports?`,    // Cisco IOS, Arista
		`vlan mac address type age (secure ntfy ports|interfaces)`, // Cisco NX-OS, Juniper EX
		`destination address address type vlan destination port`,   // old Cisco IOS
		`vlan mac mac age logical`,                                 // Juniper
		`mac address vlan type port`,                               // Aruba CX
		`mac address vlan id state port`,                           // Comware
		`mac address port vlan`,                                    // ProCurve
		`vlan id mac address interface ifindex status`,             // FASTPATH
	}, "|") + `)\b`)

	heading         = regexp.MustCompile(`(?i)\b(mac|destination)[ -]addr.*\b(port|interface)|\bvlan\s+(id\s+)?mac\b`)
	portFollowsMAC  = regexp.MustCompile(`(?i)mac address\s+(located on )?port`)
	multicastStarts = regexp.MustCompile(`(?i)^\s*multicast (mac address table|entries)`)
	multicastEnds   = regexp.MustCompile(`(?i)^\s*(mac address table|unicast entries)`)
	// pagerOutput is what a pager leaves in a captured session.
	pagerOutput = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]|(?i)-+ ?\(?more[^-]*-+`)
)

// A switchRow is a line of a MAC table, outside its multicast part.
type switchRow struct {
	line        int
	mac         string
	ports       []string
	own         bool // the switch's own address
	certain     bool // it could not be a line of an ethers file
	typed       bool // it has an entryType
	knownLayout bool
}

func isSwitchTable(text string) bool {
	for row := range switchRows(text) {
		if row.certain {
			return true
		}
	}
	return false
}

func switchRows(text string) iter.Seq[switchRow] {
	return func(yield func(switchRow) bool) {
		var headed, knownLayout, portIsNext, multicast bool
		for number := 1; text != ""; number++ {
			var line string
			line, text, _ = strings.Cut(text, "\n")
			words := switchWords(line)
			at := slices.IndexFunc(words, func(word string) bool { return len(word) >= 11 && macLike.MatchString(word) })
			switch {
			case len(words) == 0 || words[0][0] == '#':
			case at < 0:
				// With separators it heads a CSV file, whose names must not be dropped.
				isCSV := strings.ContainsAny(line, ",;")
				if line = strings.Join(words, " "); !isCSV && heading.MatchString(line) {
					headed, portIsNext = true, portFollowsMAC.MatchString(line)
					knownLayout = knownHeading.MatchString(line)
				}
				multicast = multicastStarts.MatchString(line) || multicast && !multicastEnds.MatchString(line)
			case !multicast:
				after, procurve := words[at+1:], procurveMAC.MatchString(words[at])
				row := switchRow{line: number, mac: words[at], ports: portsIn(after), own: slices.ContainsFunc(after, notAPort.MatchString)}
				row.knownLayout, row.typed = knownLayout, slices.ContainsFunc(words, entryType.MatchString)
				if (portIsNext || procurve) && len(after) > 0 {
					row.ports = after[:1]
				}
				// A long port name may be wrapped onto a line of its own.
				if next, _, _ := strings.Cut(text, "\n"); row.ports == nil && len(switchWords(next)) == 1 {
					row.ports = portsIn(switchWords(next))
				}
				row.certain = len(after) > 0 && (headed || procurve ||
					row.ports != nil && (slices.ContainsFunc(after, entryType.MatchString) || strings.Contains(row.ports[0], "/")))
				if !yield(row) {
					return
				}
			}
		}
	}
}

func switchWords(line string) []string {
	return strings.FieldsFunc(pagerOutput.ReplaceAllString(line, " "), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || r == ','
	})
}

// portsIn returns the first run of port names, without the logical unit that Junos adds.
func portsIn(words []string) (ports []string) {
	for _, word := range words {
		if portName.MatchString(word) && !macSpelling.MatchString(word) {
			port, _, _ := strings.Cut(word, ".")
			ports = append(ports, port)
		} else if ports != nil {
			break
		}
	}
	return ports
}
