package services

import (
	"maps"
	"slices"

	"muster/internal/service"
	"muster/internal/state/secrets"
	"muster/racks"
)

// Plan is everything that a site asks of the head.
type Plan struct {
	Steps []Step // in the order of All, behind the step Systemd if the head has one
	// Unrendered has the error of each service, or part of one, that could not be rendered. Its files stay as they are.
	Unrendered map[string]error
}

// Step is a service as the site wants it.
type Step struct {
	service.Service
	Name  string
	After []string
}

// Render changes nothing. The secrets that it makes are not saved yet.
func Render(site *racks.Site, keys *secrets.Store) Plan {
	plan := Plan{Unrendered: map[string]error{}}
	wanted := slices.DeleteFunc(slices.Clone(All), func(definition service.Definition) bool { return !definition.IsWanted(site) })
	plan.Steps = make([]Step, len(wanted))
	in := service.Input{Site: site, Secrets: keys, Data: Data(site)}
	for _, gathering := range []bool{false, true} {
		var others []service.Service
		for i, definition := range wanted {
			if definition.Gathers != gathering {
				continue
			}
			rendered, err := definition.Render(in)
			if err != nil {
				plan.Unrendered[definition.Name] = err
				// Nodes and Nagios go on needing these.
				rendered = service.Service{NodeSettings: rendered.NodeSettings, NodeOwnSettings: rendered.NodeOwnSettings, Monitors: rendered.Monitors}
			}
			maps.Copy(plan.Unrendered, rendered.Omitted)
			plan.Steps[i], others = Step{rendered, definition.Name, definition.After}, append(others, rendered)
		}
		in.Others, in.Incomplete = others, len(plan.Unrendered) > 0
	}
	if site.Platform.Units != "" {
		return plan.withDropIns(site.Platform.Units)
	}
	return plan
}

// Before lists the steps that the named one waits for, directly or not, in order.
func (p Plan) Before(name string) (steps []Step) {
	needed := map[string]bool{name: true}
	for _, step := range slices.Backward(p.Steps) {
		if !needed[step.Name] {
			continue
		}
		for _, earlier := range step.After {
			needed[earlier] = true
		}
		if step.Name != name {
			steps = append(steps, step)
		}
	}
	slices.Reverse(steps)
	return steps
}
