package racks

import (
	"encoding/hex"
	"fmt"
	"net"
	"strings"
)

// MAC is the Ethernet address of one machine.
type MAC [6]byte

// String gives the canonical form that muster writes: lower case, with colons.
func (m MAC) String() string { return net.HardwareAddr(m[:]).String() }

// secondMAC is the column of another port from which a node may boot.
const secondMAC = "second_mac"

// MACs gives the node's MAC, and then its second one if it has one.
func (n *Node) MACs() []MAC {
	if cell := n.extra[secondMAC]; cell != "" {
		second, _ := ParseMAC(cell) // Set has checked it
		return []MAC{n.MAC, second}
	}
	return []MAC{n.MAC}
}

// HasMAC says whether one of the node's MACs is this one, in its canonical form.
func (n *Node) HasMAC(mac string) bool {
	return mac != "" && (mac == n.MAC.String() || mac == n.extra[secondMAC])
}

func cleanMAC(text string) (string, error) {
	mac, err := ParseMAC(text)
	return mac.String(), err
}

// ParseMAC reads six groups of one or two digits, three groups of four, two of
// six, or twelve digits in a row. Addresses that no machine can have are refused.
func ParseMAC(text string) (MAC, error) {
	groups := make([]string, 0, 6)
	for group := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ':' || r == '-' || r == '.' || r == ' ' || r == '\u00a0' }) {
		groups = append(groups, group)
	}
	digits := make([]byte, 0, 12)
	for _, group := range groups {
		if len(groups) == 6 && len(group) == 1 {
			group = "0" + group
		}
		if len(group)*len(groups) != 12 {
			digits = nil
			break
		}
		digits = append(digits, group...)
	}
	var mac MAC
	if _, err := hex.Decode(mac[:], digits); err != nil || len(digits) != 12 {
		return MAC{}, fmt.Errorf("%q is not a MAC address: it takes 12 hex digits, as in 02:05:00:00:01:0a", text)
	}
	if mac == (MAC{}) || mac[0]&1 == 1 {
		return MAC{}, fmt.Errorf("%s is a zero, broadcast or multicast MAC, which no machine has", mac)
	}
	return mac, nil
}
