package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"muster/internal/access"
	"muster/racks"
	sge "muster/sge-port"
)

func userRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "remove NAME...",
		Short: "Take users' accounts away, and keep their files",
		Long:  "Remove all of the users or none. A user who has jobs is refused. Homes stay, and their uids are not handed out again.",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, names []string) error {
			err := racks.Edit(siteDir(), func(site *racks.Site) error {
				for _, name := range names {
					if err := access.RemoveUser(site, name); err != nil {
						return err
					}
				}
				return refuseJobOwners(command.Context(), site, names)
			})
			if err == nil {
				note("removed %s", strings.Join(names, ", "))
			}
			return err
		},
	}
}

// refuseJobOwners lets a qmaster that is down pass: it must not keep an account open.
func refuseJobOwners(ctx context.Context, site *racks.Site, names []string) error {
	if !site.Services.Scheduler {
		return nil
	}
	state, _ := sge.CellOf(site).State(ctx)
	jobs := state.Waiting
	for _, host := range state.Hosts {
		jobs = append(jobs, host.Jobs...)
	}
	for _, job := range jobs {
		if slices.Contains(names, job.Owner) {
			return fmt.Errorf("%s still has jobs: wait for them, or end them with `qdel -u %[1]s`", job.Owner)
		}
	}
	return nil
}
