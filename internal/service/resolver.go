package service

import "muster/racks"

// KeepResolver gives the files that keep dnsmasq's unit from making 127.0.0.1 the head's only name server
// through resolvconf. muster's dnsmasq does not listen there.
func KeepResolver(site *racks.Site) []File {
	if site.Platform.DnsmasqDefaults == "" {
		return nil
	}
	// resolvconf gives dnsmasq only the servers that follow its own entry, so without one it must read /etc/resolv.conf.
	const settings = `DNSMASQ_EXCEPT="${DNSMASQ_EXCEPT-} lo"` + "\nIGNORE_RESOLVCONF=yes\n"
	return []File{{Path: site.Platform.DnsmasqDefaults, Data: []byte(settings), Share: LastBlock, OnChange: Restart}}
}
