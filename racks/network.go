package racks

import (
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"strings"
)

// Network is the [network] table: the cluster's private network.
type Network struct {
	CIDR      netip.Prefix `toml:"cidr"`
	Head      netip.Addr   `toml:"head"`
	Pool      Pool         `toml:"pool"`
	Gateway   netip.Addr   `toml:"gateway"`
	Domain    string       `toml:"domain"`
	Interface string       `toml:"interface"`
}

// Pool is the range of addresses leased to machines that the site does not know.
type Pool struct{ First, Last netip.Addr }

// UnmarshalText reads FIRST-LAST.
func (p *Pool) UnmarshalText(text []byte) (err error) {
	first, last, _ := strings.Cut(string(text), "-")
	if p.First, err = netip.ParseAddr(strings.TrimSpace(first)); err == nil {
		p.Last, err = netip.ParseAddr(strings.TrimSpace(last))
	}
	if err != nil || p.Last.Less(p.First) {
		return fmt.Errorf("%q is not a range such as 10.5.255.1-10.5.255.254", text)
	}
	return nil
}

// Contains says whether the address is in the pool.
func (p Pool) Contains(address netip.Addr) bool {
	return p.First.IsValid() && !address.Less(p.First) && !p.Last.Less(address)
}

// Netmask gives the mask in dotted form.
func (n Network) Netmask() string { return net.IP(net.CIDRMask(n.CIDR.Bits(), 32)).String() }

// offset gives the network's own address plus count.
func (n Network) offset(count uint32) netip.Addr {
	bytes := n.CIDR.Addr().As4()
	binary.BigEndian.PutUint32(bytes[:], binary.BigEndian.Uint32(bytes[:])+count)
	return netip.AddrFrom4(bytes)
}

// holds says whether a machine on the network can have the address.
func (n Network) holds(address netip.Addr) bool {
	return n.CIDR.Contains(address) && address != n.CIDR.Addr() && n.CIDR.Contains(address.Next())
}

// reserves says why no node may have the address, or nothing if one may.
func (n Network) reserves(address netip.Addr) string {
	switch {
	case !n.holds(address):
		return "not a host address of the network " + n.CIDR.String()
	case address == n.Head:
		return "the head's address"
	case address == n.Gateway:
		return "the gateway's address"
	case n.Pool.Contains(address):
		return "in the pool for unknown machines"
	}
	return ""
}

func checkCIDR(setting string, cidr netip.Prefix) error {
	switch base := cidr.Addr(); {
	case !base.Is4() || cidr.Bits() < 8 || cidr.Bits() > 30 || !base.IsGlobalUnicast():
		return fmt.Errorf("%s must be an IPv4 network from /8 to /30, such as 10.5.0.0/16", setting)
	case cidr != cidr.Masked():
		return fmt.Errorf("%s %s has host bits set: the network is %s", setting, cidr, cidr.Masked())
	}
	return nil
}

func (n Network) check() error {
	if err := checkCIDR("network.cidr", n.CIDR); err != nil {
		return err
	}
	switch {
	case !n.holds(n.Head):
		return fmt.Errorf("network.head (%s) must be a host address of %s", n.Head, n.CIDR)
	case n.Gateway.IsValid() && !n.holds(n.Gateway):
		return fmt.Errorf("network.gateway (%s) must be a host address of %s", n.Gateway, n.CIDR)
	case n.Pool.First.IsValid() && (!n.holds(n.Pool.First) || !n.holds(n.Pool.Last)):
		return fmt.Errorf("network.pool must lie among the host addresses of %s", n.CIDR)
	case n.Pool.Contains(n.Head) || n.Pool.Contains(n.Gateway):
		return fmt.Errorf("network.pool must hold neither the head nor the gateway")
	}
	for part := range strings.SplitSeq(n.Domain, ".") {
		if !isDNSLabel(part) {
			return fmt.Errorf("network.domain %q is not a lower-case domain name", n.Domain)
		}
	}
	if n.Interface != "" {
		return CheckLabel("network.interface", n.Interface)
	}
	return nil
}
