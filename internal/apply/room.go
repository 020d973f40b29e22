package apply

import (
	"muster/racks"
	"muster/racks/console"
	"muster/racks/power"
	"muster/racks/secrets"
	"muster/racks/service"
)

// machineRoom is the consoles and the power controllers.
func machineRoom(site *racks.Site, keys *secrets.Store) ([]service.Service, error) {
	services, err := console.Services(site, keys)
	if len(site.Controllers) > 0 {
		services = append(services, power.Service(site))
	}
	return services, err
}
