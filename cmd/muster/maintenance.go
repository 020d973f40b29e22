package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"muster/internal/ops/drain"
	"muster/internal/ops/maintenance"
	"muster/internal/service"
	"muster/internal/state/windows"
	"muster/racks"
	"muster/racks/nodeset"
	sge "muster/sge-port"
	"muster/sge-port/units"
)

func init() { register(maintenanceCommand) }

func maintenanceCommand() *cobra.Command {
	return parent("maintenance", "Plan times in which nodes take no jobs", maintenanceAddCommand(), maintenanceListCommand(), maintenanceRemoveCommand())
}

func maintenanceAddCommand() *cobra.Command {
	var at, lasting, reason string
	command := &cobra.Command{
		Use:   "add --at TIME --for DURATION [SET...]",
		Short: "Plan a window, for some nodes or the whole cluster",
		Long: `Plan a window for the nodes, or without a set for the whole cluster, and print its ID.
From now on, a job starts on those nodes only if its h_rt ends before the window. So a job with no h_rt waits until after it.
No running job is ended; those that may overlap are named. Users see the reason. The window lifts itself.
TIME is in the site's time zone, unless it ends in UTC or an offset.`,
		Example:           "  muster maintenance add --at 'sat 08:00' --for 6h --reason 'new core switch'\n  muster maintenance add --at now --for 90m @rack3",
		ValidArgsFunction: completeNodes,
		RunE: func(command *cobra.Command, sets []string) error {
			if at == "" || lasting == "" {
				return usagef("give the window's start with --at, and its length with --for")
			} else if err := drain.CheckReason(reason); err != nil && reason != "" {
				return usageError{err}
			}
			length, err := maintenance.ParseLength(lasting)
			if err != nil {
				return usagef("--for: %v", err)
			}
			site, nodes, err := loadNodes(sets)
			if err != nil {
				return err
			}
			start, err := maintenance.ParseStart(at, time.Now().In(windows.Zone(site)))
			if err != nil {
				return usagef("--at: %v", err)
			}
			if len(sets) == 0 || slices.Contains(sets, "@all") {
				nodes = nil
			} else if len(nodes) == 0 {
				return errors.New("the set has no nodes")
			}
			if err := service.CheckIsHead(site); err != nil {
				return err
			}
			added, err := maintenance.Add(command.Context(), site, nodes, start, length, reason)
			if added.ID == 0 {
				return err
			}
			note("%s", added.Notice())
			return errors.Join(err, warnOfJobs(command.Context(), site, added), printLines([]string{strconv.Itoa(added.ID)}))
		},
	}
	command.Flags().StringVar(&at, "at", "", "when it starts: '2030-03-16 08:00', 'sat 8am', 'tomorrow 18:30', +2h or now")
	command.Flags().StringVar(&lasting, "for", "", "how long it lasts: 90m, 4h or 2d")
	command.Flags().StringVarP(&reason, "reason", "r", "", "why, in one line, for users to read")
	return command
}

func warnOfJobs(ctx context.Context, site *racks.Site, w windows.Window) error {
	overlaps, unlimited, err := sge.CellOf(site).Overlaps(ctx, w)
	if err != nil {
		return fmt.Errorf("the window is added, but the running jobs are unknown: %w", err)
	}
	if time.Until(w.Start) > 0 && slices.ContainsFunc(w.Nodes, (*racks.Node).RunsJobs) {
		note("warning: no job without -l h_rt starts on these nodes for the next %s, until the window ends; such jobs waiting now: %d",
			units.Span(time.Until(w.End).Round(time.Minute)), unlimited)
	}
	if len(overlaps) > 0 {
		note("warning: %s may still be running then, and will not be ended:", units.Count(len(overlaps), "job"))
	}
	const shown = 50
	for _, job := range overlaps[:min(len(overlaps), shown)] {
		limit := "no time limit"
		if !job.Ends.IsZero() {
			limit = "until " + windows.Format(job.Ends)
		}
		note("%s", blankControls([]string{fmt.Sprintf("  %s (%s) of %s on %s, %s", job.Spec(), job.Name, job.Owner, nodeset.Fold(job.Nodes), limit)})[0])
	}
	if len(overlaps) > shown {
		note("  and %d more", len(overlaps)-shown)
	}
	return nil
}

func maintenanceListCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "list",
		Short: "List the windows that have not ended",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			site, err := racks.Load(siteDir())
			if err != nil {
				return err
			}
			plan, err := windows.Read(site)
			if err != nil {
				return err
			}
			type entry struct {
				windows.Notice
				State string `json:"state"`
				All   bool   `json:"all"`
				Nodes string `json:"nodes"`
				By    string `json:"by"`
			}
			entries, rows := []entry{}, [][]string{{"ID", "STATE", "START", "END", "BY", "NODES", "REASON"}}
			for _, w := range plan.Unfinished(time.Now()) {
				e := entry{w.Notice(), "planned", w.All, racks.Fold(w.Nodes), w.By}
				if time.Until(w.Start) <= 0 {
					e.State = "started"
				}
				nodes := e.Nodes
				if w.All {
					nodes = "@all"
				}
				entries, rows = append(entries, e), append(rows, []string{strconv.Itoa(w.ID), e.State, windows.Format(w.Start), windows.Format(w.End), w.By, nodes, w.Reason})
			}
			if asJSON {
				return printJSON(entries)
			} else if len(entries) == 0 {
				note("no maintenance is planned")
				return nil
			}
			return printTable(rows)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print an object for each window")
	return command
}

func maintenanceRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "remove ID",
		Short: "Cancel a window, or end it now",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			id, err := strconv.Atoi(args[0])
			if err != nil {
				return usagef("%.60q is not a window's ID; `muster maintenance list` shows them", args[0])
			}
			site, err := loadOnHead()
			if err != nil {
				return err
			}
			done, err := maintenance.Remove(command.Context(), site, id)
			if done {
				note("removed window %d", id)
			}
			return err
		},
	}
}
