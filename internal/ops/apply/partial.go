package apply

import (
	"context"
	"errors"
	"slices"

	"muster/racks"
)

// Only applies just the named daemons' services. A head that is being rebuilt
// needs Bacula before it has the images that a whole apply insists on.
func Only(ctx context.Context, site *racks.Site, options Options, names ...string) error {
	if err := CheckHead(site); err != nil {
		return err
	}
	unlock, err := lockState(site)
	if err != nil {
		return err
	}
	defer unlock()
	wanted, keys, err := render(site, site)
	if err == nil {
		err = keys.Save()
	}
	if err != nil {
		return err
	}
	r, failures := &run{Options: options, site: site}, Failures{}
	for _, daemon := range wanted.Steps {
		if slices.Contains(names, daemon.Name) {
			failures.add(daemon.Name, errors.Join(wanted.Unrendered[daemon.Name], r.converge(ctx, daemon)))
		}
	}
	return failures.orNil()
}
