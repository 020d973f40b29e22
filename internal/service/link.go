package service

import (
	"net"
	"net/netip"
	"slices"

	"muster/racks"
)

// EthernetMTU is the largest packet that firmware and loaders receive.
const EthernetMTU = 1500

// Link is an interface of the head's.
type Link struct {
	MTU           int
	IPv4Addresses int
}

// HeadLink finds the interface that has the head's address. Off the head it gives the zero Link.
func HeadLink(site *racks.Site) Link {
	link, _ := LinkWith(site.Network.Head) // CheckIsHead reports a failure
	return link
}

// LinkWith finds the interface of this machine that has the address, and gives the zero Link if none does.
func LinkWith(wanted netip.Addr) (Link, error) {
	interfaces, err := net.Interfaces()
	for _, candidate := range interfaces {
		addresses, _ := candidate.Addrs()
		var own []string
		for _, address := range addresses {
			if network, isIP := address.(*net.IPNet); isIP && network.IP.To4() != nil {
				own = append(own, network.IP.String())
			}
		}
		if slices.Contains(own, wanted.String()) {
			return Link{candidate.MTU, len(own)}, nil
		}
	}
	return Link{}, err
}
