// Package ntp gives the nodes the head's time, and the site's time zone.
package ntp

import (
	_ "embed"
	"fmt"
	"net"

	"muster/internal/service"
	"muster/racks"
)

//go:embed clock.sh
var clockHook []byte

// nodeConfig lets ntpd correct an error of any size, at any time.
const nodeConfig = `tinker panic 0
server %s iburst
restrict default nomodify notrap noquery nopeer
restrict 127.0.0.1
`

// render is the head's NTP server and the nodes' ntpd. The head's own sources of time stay the admin's.
func render(site *racks.Site) (service.Service, error) {
	platform, network := site.Platform, site.Network
	// With no reachable source the head still serves its own clock, since agreement is what matters.
	config := service.File{Path: platform.NTP.Config, OnChange: service.Restart}
	if platform.NTPProgram == "chronyd" {
		config.Data = fmt.Appendf([]byte(service.Banner), "allow %s\nlocal stratum 10\n", network.CIDR)
	} else {
		config.Share = service.LastBlock
		config.Data = fmt.Appendf(nil, "tos orphan 10 orphanwait 1\nrestrict %s mask %s nomodify notrap noquery nopeer\n",
			network.CIDR.Addr(), net.IP(net.CIDRMask(network.CIDR.Bits(), 32)))
	}
	return service.Service{
		Files:   []service.File{config},
		Daemons: []string{platform.NTP.Name},
		NodeFiles: []service.File{
			{Path: "/etc/ntp.conf", Data: fmt.Appendf([]byte(service.Banner), nodeConfig, network.Head), OnChange: service.Restart, NodeDaemon: "ntpd"},
			{Path: "/etc/muster/configure.d/clock.sh", Data: clockHook},
		},
		// ntpd takes some seconds to step the clock, so rc.d/ntpdate sets it before execd starts.
		// It runs sntp, since ntpdate refuses an ntpd that has had no source of time for a day.
		NodeSettings: func(*racks.Profile) map[string]string {
			return map[string]string{
				"ntpdate_enable": "YES", "ntpdate_program": "/usr/sbin/sntp", "ntpdate_flags": "-S -K /dev/null",
				"ntpd_enable": "YES", "ntpd_sync_on_start": "YES",
			}
		},
	}, nil
}
