package diskprep

import (
	"muster/internal/service"
	"muster/racks"
)

// Definitions declares this directory's services.
var Definitions = []service.Definition{{Name: "disks", Render: render}}

func render(service.Input) (service.Service, error) {
	return service.Service{NodeSettings: func(profile *racks.Profile) map[string]string {
		settings := Settings(profile.LayoutName, profile.Layout)
		settings["diskprep_enable"], settings["diskprep_wipe"] = "YES", "NO"
		if profile.Role == racks.Storage {
			// Its disks hold data. FreeBSD's own rc then puts /var and /tmp in RAM.
			return map[string]string{"diskprep_enable": "NO", "varsize": "256m", "tmpsize": "256m"}
		} else if profile.Wipe {
			settings["diskprep_wipe"] = "YES"
		}
		return settings
	}}, nil
}
