package push

import (
	"bytes"
	"errors"
	"os"

	"muster/internal/service"
	"muster/internal/state"
	"muster/internal/state/secrets"
	"muster/racks"
	"muster/services"
)

// CheckApplied fails if the site asks something of nodes that apply has not rendered yet, which no push can give. It changes nothing.
func CheckApplied(site *racks.Site) error {
	keys, err := secrets.Open(site)
	if err != nil {
		return err
	}
	plan := services.Render(site, keys)
	if err := errors.Join(plan.Unrendered["overlays"], plan.Unrendered[racks.ChecksDir]); err != nil {
		return err
	}
	for _, step := range plan.Steps {
		if step.Name != service.NodeSettings {
			continue
		}
		for _, file := range step.Files {
			// The stamps sum up the rest, but for the rules.
			if !state.Within(file.Path, site.State.NodeConf("stamps")) && !state.Within(file.Path, site.State.NodeConf("overlays")) {
				continue
			}
			if served, err := os.ReadFile(file.Path); err != nil || !bytes.Equal(served, file.Data) {
				return errors.New("the site has changes for nodes that are not applied; run `muster apply`, and push again")
			}
		}
	}
	return nil
}
