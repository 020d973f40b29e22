package racks

import (
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

func cleanHeight(text string) (string, error) {
	height, err := parseCount("the number of units", text, maxUnit)
	return formatCount(height), err
}

// Wiring is how a node's power and console are reached. Any part may be missing.
type Wiring struct {
	BMC     string   // an IPMI address or a Redfish URL
	Outlets []Outlet // one for each power supply
	Console string   // a terminal server's HOST:PORT, or a device of the head
}

// HasRedfish says whether there is a BMC that speaks Redfish.
func (w Wiring) HasRedfish() bool { return strings.Contains(w.BMC, "://") }

// Redfish splits a Redfish BMC's URL. The system's path is empty if the BMC is to be asked for it.
func (w Wiring) Redfish() (server, system string) {
	server, _, _ = strings.Cut(w.BMC, "/redfish/v1/")
	return strings.ToLower(server), w.BMC[len(server):]
}

// HasIPMI says whether there is a BMC that speaks IPMI.
func (w Wiring) HasIPMI() bool { return w.BMC != "" && !w.HasRedfish() }

// Outlet is one socket of a controller.
type Outlet struct{ Controller, Plug string }

func (o Outlet) String() string { return o.Controller + ":" + o.Plug }

// Circuits names what feeds the node: the circuits in its cell, or else its rack and its controllers.
func (n *Node) Circuits() (circuits []string) {
	for name := range strings.FieldsFuncSeq(strings.ToLower(n.Get("circuit")), func(r rune) bool { return r == ',' || r == ';' }) {
		if name = strings.Join(strings.Fields(name), " "); name != "" {
			circuits = append(circuits, "circuit "+name)
		}
	}
	if circuits == nil {
		circuits = []string{"rack " + strconv.Itoa(n.Rack)}
		for _, outlet := range n.Power.Outlets {
			circuits = append(circuits, "controller "+outlet.Controller)
		}
	}
	slices.Sort(circuits)
	return slices.Compact(circuits)
}

// anyText takes a cell as it is, since electricians name circuits in many ways.
func anyText(text string) (string, error) { return text, nil }

// Place gives where the node is mounted.
func (n *Node) Place() Place {
	place := Place{Rack: n.Rack, Unit: n.Unit}
	if height := n.Get("height"); height != "" {
		place.Height, _ = strconv.Atoi(height)
	}
	return place
}

var (
	hostPattern    = regexp.MustCompile(`^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$`)
	redfishPattern = regexp.MustCompile(`^(https?://[A-Za-z0-9][A-Za-z0-9.-]*(?::[0-9]{1,5})?)(?:/redfish(?:/v1(?:/Systems(/[A-Za-z0-9_.-]+)?)?)?)?$`)

	// The cell is not quoted back, since that would put the password into a log.
	errLoginInSite = errors.New("a login does not belong in the site: set power.user, and run `muster power password`")
)

func splitOutlets(text string) (outlets []Outlet) {
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' }) {
		controller, plug, _ := strings.Cut(word, ":")
		if number, err := strconv.ParseUint(plug, 10, 16); err == nil {
			plug = strconv.FormatUint(number, 10) // 03 and 3 are one socket
		}
		outlets = append(outlets, Outlet{controller, plug})
	}
	return outlets
}

func cleanOutlets(text string) (string, error) {
	var words []string
	for _, outlet := range splitOutlets(text) {
		if !labelPattern.MatchString(outlet.Controller) || !labelPattern.MatchString(outlet.Plug) {
			return "", fmt.Errorf("%q is not CONTROLLER:OUTLET, such as r01p1:3", text)
		}
		if !slices.Contains(words, outlet.String()) {
			words = append(words, outlet.String())
		}
	}
	return strings.Join(words, " "), nil
}

func cleanBMC(text string) (string, error) {
	if strings.Contains(text, "@") {
		return "", errLoginInSite
	}
	if url := redfishPattern.FindStringSubmatch(strings.TrimSuffix(text, "/")); url != nil && url[2] != "" {
		return url[0], nil
	} else if url != nil {
		return strings.ToLower(url[1]), nil
	}
	host := strings.ToLower(text)
	if !isHost(host) {
		return "", errors.New("give a host name or IPv4 address for IPMI, or for Redfish a URL such as https://HOST or https://HOST/redfish/v1/Systems/1")
	}
	return host, nil
}

// cleanPort reads the way to a serial port: through a terminal server, or a device of the head.
func cleanPort(text string) (string, error) {
	if strings.HasPrefix(text, "/dev/") {
		return text, CheckPath("the device", text)
	}
	if strings.Contains(text, "@") {
		return "", errLoginInSite
	}
	host, port, _ := net.SplitHostPort(strings.ToLower(text))
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 || !isHost(host) {
		return "", fmt.Errorf("%q is neither HOST:PORT nor a device under /dev", text)
	}
	return fmt.Sprintf("%s:%d", host, number), nil
}

func isHost(host string) bool {
	return len(host) <= 253 && hostPattern.MatchString(host) && (strings.Trim(host, "0123456789.") != "" || net.ParseIP(host) != nil)
}
