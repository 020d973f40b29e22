package apply

import (
	"muster/internal/software"
	"muster/racks"
	"muster/racks/secrets"
	"muster/racks/service"
)

func init() {
	more = append(more, func(site *racks.Site, _ *secrets.Store) ([]service.Service, error) {
		rendered, err := software.Service(site)
		return []service.Service{rendered}, err
	})
}
