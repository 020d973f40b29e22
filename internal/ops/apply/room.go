package apply

import (
	"muster/internal/service"
	"muster/internal/state/secrets"
	"muster/racks"
	"muster/services/console"
	"muster/services/power"
)

// machineRoom is the consoles and the power controllers.
func machineRoom(site *racks.Site, keys *secrets.Store) ([]service.Service, error) {
	services, err := console.Services(site, keys)
	if len(site.Controllers) > 0 {
		services = append(services, power.Service(site))
	}
	return services, err
}
