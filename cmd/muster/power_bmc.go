package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"muster/internal/ops/boot"
	"muster/racks"
	"muster/services/power"
)

func addFirmwareFlag(command *cobra.Command, firmware *racks.Firmware) {
	command.Flags().Func("firmware", "the `MODE` of that boot, uefi or bios (default power.firmware)", func(text string) error {
		*firmware = racks.Firmware(text)
		return firmware.Check("the mode")
	})
}

func powerPXECommand() *cobra.Command {
	var firmware racks.Firmware
	command := &cobra.Command{
		Use:   "pxe SET...",
		Short: "Have nodes boot from the network the next time",
		Long: `Have the nodes' BMCs put the network first for one boot. No node is restarted: for that, use cycle --pxe.
With neither --firmware nor power.firmware, a Redfish BMC keeps the mode that it has, and an IPMI BMC asks for UEFI.`,
		Args: needsNodes, ValidArgsFunction: completeNodes,
		RunE: func(command *cobra.Command, sets []string) error {
			return orderBMCs(sets, boot.PXETask, "boots from the network next", func(site *racks.Site, nodes []*racks.Node) map[string]error {
				return power.BootFromNetwork(command.Context(), site, nodes, cmp.Or(firmware, site.Power.Firmware))
			})
		},
	}
	addFirmwareFlag(command, &firmware)
	return command
}

func powerIdentifyCommand() *cobra.Command {
	var off bool
	command := &cobra.Command{
		Use:   "identify SET...",
		Short: "Switch on the light that shows where nodes are in their racks",
		Long:  "Have the nodes' BMCs switch on the identify light. It stays on until --off, or on some IPMI BMCs for 255 seconds.",
		Args:  needsNodes, ValidArgsFunction: completeNodes,
		RunE: func(command *cobra.Command, sets []string) error {
			light := power.On
			if off {
				light = power.Off
			}
			return orderBMCs(sets, "switch the identify light", "light "+string(light), func(site *racks.Site, nodes []*racks.Node) map[string]error {
				return power.Identify(command.Context(), site, nodes, light)
			})
		},
	}
	command.Flags().BoolVar(&off, "off", false, "switch the light off")
	return command
}

// orderBMCs gives an order to the BMCs of the sets, unless a node has none, and reports as the switches do.
func orderBMCs(sets []string, task, outcome string, order func(*racks.Site, []*racks.Node) map[string]error) error {
	site, nodes, err := loadNodes(sets)
	if err != nil {
		return err
	}
	if err := power.CheckBMCs(nodes, task); err != nil {
		return fmt.Errorf("%w; nothing was changed", err)
	}
	failures := order(site, nodes)
	results := make([]boot.Result, len(nodes))
	for i, node := range nodes {
		results[i] = boot.Result{Node: node.Name, Err: failures[node.Name]}
	}
	return reportBoots(results, outcome, nil)
}
