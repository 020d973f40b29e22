package sge

import (
	"context"
	"errors"
	"fmt"

	"muster/internal/service"
	"muster/racks"
)

func monitors(site *racks.Site) []service.Monitor {
	checkScheduler := service.MusterCommand(site) + " health scheduler"
	if HasUnpatchedQmaster(site) {
		// Any user can stop its scheduler, and it does not say who did.
		checkScheduler += " --restart"
	}
	return []service.Monitor{
		{Name: "execd", Command: fmt.Sprintf("%s/check_tcp -H $HOSTADDRESS$ -p %d", site.Platform.NagiosPlugins, ExecdPort), Only: (*racks.Node).RunsJobs},
		{Name: "scheduler", Command: checkScheduler + " || exit 2", OnHead: true},
	}
}

// WatchScheduler is CheckScheduling for Nagios. With restart it starts a scheduler that was stopped, and still fails that once.
func WatchScheduler(ctx context.Context, site *racks.Site, restart bool) error {
	cell := CellOf(site)
	err := cell.CheckScheduling(ctx, site.Head.Name)
	if !restart || !errors.Is(err, ErrNoScheduler) {
		return err
	}
	if startErr := cell.StartScheduler(ctx); startErr != nil {
		return fmt.Errorf("%w: %w", err, startErr)
	}
	return errors.New("the scheduler had been stopped, and has been started again")
}
