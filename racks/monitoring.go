package racks

import (
	"fmt"
	"net/netip"
	"regexp"
)

// Ganglia is the [ganglia] table.
type Ganglia struct {
	Multicast netip.Addr `toml:"multicast"` // nodes send straight to the head if unset
}

func (g Ganglia) check() error {
	if g.Multicast.IsValid() && (!g.Multicast.Is4() || !g.Multicast.IsMulticast()) {
		return fmt.Errorf("ganglia.multicast %s is not an IPv4 multicast address such as 239.2.11.71", g.Multicast)
	}
	return nil
}

// Nagios is the [nagios] table.
type Nagios struct {
	Email        string `toml:"email"`
	CheckSeconds int    `toml:"check_seconds"`
}

var (
	defaultNagios = Nagios{Email: "root", CheckSeconds: 60}
	plainEmail    = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.+-]*(@[A-Za-z0-9.-]+)?$`)
)

// IsPlainAddress says whether a mail address can go into a command line or a header as it is.
func IsPlainAddress(address string) bool { return plainEmail.MatchString(address) }

func (n Nagios) check() error {
	if !IsPlainAddress(n.Email) {
		return fmt.Errorf("nagios.email %q is not a plain mail address", n.Email)
	}
	if n.CheckSeconds < 1 || n.CheckSeconds > 3600 {
		return fmt.Errorf("nagios.check_seconds %d is not from 1 to 3600", n.CheckSeconds)
	}
	return nil
}
