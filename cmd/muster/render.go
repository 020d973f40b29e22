package main

import (
	"github.com/spf13/cobra"

	"muster/internal/ops/apply"
	"muster/racks"
)

func init() { register(renderCommand) }

func renderCommand() *cobra.Command {
	var system string
	command := &cobra.Command{
		Use:     "render DIR",
		Short:   "Write every generated file under DIR",
		Long:    "Write every generated file under DIR, at the path that it has on the head. No service is touched.",
		Example: "  muster render --for freebsd /tmp/preview",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			site, err := racks.Load(siteDir())
			if err != nil {
				return err
			}
			warnOfOverlays(site)
			count, err := apply.Render(site, system, args[0])
			if err == nil {
				note("wrote %d files under %s", count, args[0])
			}
			return err
		},
	}
	command.Flags().StringVar(&system, "for", "", "the head's system, freebsd or debian (default the site's)")
	return command
}
