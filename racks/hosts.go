package racks

import (
	"fmt"
	"net/netip"
)

// HostLines lists every machine of the site as hosts(5) does. An address's first name is the one that a reverse lookup gives.
func (s *Site) HostLines() (lines []byte) {
	add := func(address netip.Addr, name string) {
		lines = append(address.AppendTo(lines), "\t"+name+" "+name+"."+s.Network.Domain+"\n"...)
	}
	add(s.Network.Head, s.Head.Name)
	for _, node := range s.Nodes {
		add(node.IP, node.Name)
	}
	for _, name := range SortedKeys(s.Networks) {
		if head := s.Networks[name].Head; head.IsValid() {
			add(head, NameOn(s.Head.Name, name))
		}
	}
	for _, node := range s.Nodes {
		for _, address := range node.Addresses {
			add(address.IP, NameOn(node.Name, address.Network))
		}
	}
	for _, name := range SortedKeys(s.Hosts) {
		add(s.Hosts[name], name)
	}
	return lines
}

// checkHosts lets several names have one address, as that of a server which does two jobs.
func (s *Settings) checkHosts() error {
	heads := s.headNames()
	for _, name := range SortedKeys(s.Hosts) {
		address := s.Hosts[name]
		network := Network{CIDR: s.Networks[s.NetworkOf(address)].CIDR}
		if s.Network.CIDR.Contains(address) {
			network = s.Network
		}
		err := CheckHostName(name)
		switch {
		case heads[name]:
			err = fmt.Errorf("that is the head's name")
		case !address.Is4() || !address.IsGlobalUnicast():
			err = fmt.Errorf("%q is not the IPv4 address of a machine", address)
		case network.CIDR.IsValid() && !network.holds(address) || network.Pool.Contains(address):
			err = fmt.Errorf("%s is %s", address, network.reserves(address))
		}
		if err != nil {
			return fmt.Errorf("hosts.%.80s: %w", name, err)
		}
	}
	return nil
}

func (s *Settings) headNames() map[string]bool {
	names := map[string]bool{s.Head.Name: true}
	for name, network := range s.Networks {
		if network.Head.IsValid() {
			names[NameOn(s.Head.Name, name)] = true
		}
	}
	return names
}

// otherMachines gives the place in cluster.toml of each name and address that is neither a node's nor the head's first.
func (s *Settings) otherMachines() (names map[string]string, addresses map[netip.Addr]string) {
	names, addresses = map[string]string{}, map[netip.Addr]string{}
	for _, name := range SortedKeys(s.Hosts) {
		names[name], addresses[s.Hosts[name]] = "hosts."+name, "hosts."+name
	}
	for name, network := range s.Networks {
		if network.Gateway.IsValid() {
			addresses[network.Gateway] = "networks." + name + ".gateway"
		}
		if place := "networks." + name + ".head"; network.Head.IsValid() {
			names[NameOn(s.Head.Name, name)], addresses[network.Head] = place, place
		}
	}
	return names, addresses
}

// reserveOthers keeps a new node from the names and addresses of other machines, on every network.
func (s *Settings) reserveOthers(names map[string]bool, addresses map[netip.Addr]bool) {
	otherNames, otherAddresses := s.otherMachines()
	for name := range otherNames {
		names[name] = true
	}
	for address := range otherAddresses {
		if network := s.NetworkOf(address); network != "" {
			address = translate(address, s.Networks[network].CIDR, s.Network.CIDR)
		}
		addresses[address] = true
	}
}
