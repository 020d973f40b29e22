// Package services is the one list of the head's services. docs/architecture.md shows how to add one.
package services

import (
	"slices"

	dhcptftp "muster/dhcp-tftp"
	"muster/diskprep"
	ganglia "muster/ganglia-freebsd"
	"muster/internal/service"
	image "muster/netboot-image"
	"muster/netboot-image/nodeconf"
	"muster/racks"
	"muster/services/accounts"
	"muster/services/audit"
	"muster/services/auto"
	"muster/services/bacula"
	"muster/services/console"
	"muster/services/health"
	"muster/services/logs"
	"muster/services/mail"
	"muster/services/munge"
	"muster/services/nagios"
	"muster/services/network"
	"muster/services/power"
	"muster/services/software"
	"muster/services/storage"
	ntp "muster/services/time"
	sge "muster/sge-port"
)

// All has each service behind those that it comes after. Among the others, the order is only that of doctor's lines.
var All = sorted(
	accounts.Definitions,
	diskprep.Definitions,
	network.Definitions,
	storage.Definitions,
	image.Definitions,
	nodeconf.Definitions,
	dhcptftp.Definitions,
	munge.Definitions,
	sge.Definitions,
	ganglia.Definitions,
	ntp.Definitions,
	software.Definitions,
	console.Definitions,
	power.Definitions,
	health.Definitions,
	auto.Definitions,
	audit.Definitions,
	nagios.Definitions,
	bacula.Definitions,
	logs.Definitions,
	mail.Definitions,
)

// sorted panics, since a fault in the list is a bug.
func sorted(lists ...[]service.Definition) []service.Definition {
	all, err := service.Sort(slices.Concat(lists...))
	if err != nil {
		panic(err)
	}
	return all
}

// Data lists what the site's daemons keep outside STATE.
func Data(site *racks.Site) (data []service.Data) {
	for _, definition := range All {
		if definition.Keeps != nil && definition.IsWanted(site) {
			data = append(data, definition.Keeps(site))
		}
	}
	return data
}
