package service

import "muster/racks"

// KeepResolver gives the files that keep dnsmasq's unit from making 127.0.0.1 the head's only name server
// through resolvconf. muster's dnsmasq does not listen there.
func KeepResolver(site *racks.Site) []File {
	if site.Platform.DnsmasqDefaults == "" {
		return nil
	}
	const exceptLoopback = `DNSMASQ_EXCEPT="${DNSMASQ_EXCEPT-} lo"` + "\n"
	return []File{{Path: site.Platform.DnsmasqDefaults, Data: []byte(exceptLoopback), Share: LastBlock, OnChange: Restart}}
}
