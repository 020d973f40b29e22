package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"muster/internal/nodestate"
	"muster/internal/service"
	"muster/racks"
)

// probeFlag is --probe. Without it a command that only reports connects to nothing off the head,
// since the addresses of a site that is being drafted belong to whichever network is there.
type probeFlag bool

const probeHelp = `On a machine that is not the site's head it connects to nothing and says so, unless given --probe.`

func (p *probeFlag) addTo(command *cobra.Command) {
	command.Flags().BoolVar((*bool)(p), "probe", false, "ask the cluster even if this machine is not its head")
}

// check says why the cluster must not be asked, or gives nil.
func (p probeFlag) check(site *racks.Site) error {
	if p {
		return nil
	}
	if err := service.CheckIsHead(site); err != nil {
		return fmt.Errorf("states are unknown, since %w (--probe asks anyway)", err)
	}
	return nil
}

func (p probeFlag) collect(ctx context.Context, site *racks.Site, nodes []*racks.Node, sources nodestate.Sources) nodestate.Report {
	if why := p.check(site); why != nil {
		return nodestate.Unprobed(site, nodes, why)
	}
	return nodestate.Collect(ctx, site, nodes, sources)
}
