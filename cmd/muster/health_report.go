package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"muster/racks"
	"muster/services/health"
)

func healthHistoryCommand() *cobra.Command {
	var asJSON, evidence bool
	command := &cobra.Command{
		Use:               "history [SET...]",
		Short:             "List nodes' failures, board swaps and drains, oldest first",
		ValidArgsFunction: completeNodes,
		RunE: func(_ *cobra.Command, sets []string) error {
			site, nodes, err := loadNodes(sets)
			if err != nil {
				return err
			}
			records, err := health.ReadRecords(site)
			if err != nil {
				return err
			}
			history := records.History(nodes)
			if asJSON {
				return printJSON(history)
			} else if evidence {
				return printEvidence(site, history)
			}
			rows := [][]string{{"TIME", "NODE", "KIND", "WHAT"}}
			for _, entry := range history {
				rows = append(rows, []string{entry.Time.Local().Format(time.DateTime), entry.Node, entry.Kind, entry.Text})
			}
			return printTable(rows)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print an object for each event")
	command.Flags().BoolVar(&evidence, "evidence", false, "print the console and log lines that were kept with events")
	command.MarkFlagsMutuallyExclusive("json", "evidence")
	return command
}

func printEvidence(site *racks.Site, history []health.Entry) error {
	var lines []string
	for _, entry := range history {
		if entry.Evidence == "" {
			continue
		}
		text, err := os.ReadFile(site.State.Evidence(filepath.Base(entry.Evidence)))
		if errors.Is(err, fs.ErrNotExist) {
			text = []byte("(no longer kept)\n")
		} else if err != nil {
			return err
		}
		lines = append(lines, fmt.Sprintf("%s %s %s: %s", entry.Time.Local().Format(time.DateTime), entry.Node, entry.Kind, entry.Text))
		lines = append(lines, strings.Split(string(text), "\n")...)
	}
	return printLines(blankControls(lines))
}

func healthReportCommand() *cobra.Command {
	var asJSON bool
	var by string
	var days int
	command := &cobra.Command{
		Use:   "report [SET...]",
		Short: "Show which hardware groups are wearing out",
		Long: `Count the nodes of each group that lost a disk or memory, had SMART or machine-check faults, went down or had a new board.
A group is marked if that is more than before, or more than among the other nodes, beyond chance.`,
		Example:           "  muster health report --by model --days 180",
		ValidArgsFunction: completeNodes,
		RunE: func(_ *cobra.Command, sets []string) error {
			if days < 1 || days > 3650 {
				return usagef("--days %d is not from 1 to 3650", days)
			}
			site, nodes, err := loadNodes(sets)
			if err != nil {
				return err
			}
			if by, err = knownColumn(site, by); err != nil {
				return err
			}
			records, err := health.ReadRecords(site)
			if err != nil {
				return err
			}
			report := records.WearBy(nodes, by, days, time.Now())
			if asJSON {
				return printJSON(report)
			}
			return printTable(wearRows(by, report))
		},
	}
	command.Flags().StringVar(&by, "by", "groups", "the `COLUMN` of nodes.csv that tells batches apart")
	command.Flags().IntVar(&days, "days", 90, "the period")
	command.Flags().BoolVar(&asJSON, "json", false, "print an object for each group")
	return command
}

// knownColumn reads the value of --by.
func knownColumn(site *racks.Site, typed string) (string, error) {
	column := site.SpellColumn(typed)
	if !slices.Contains(site.Columns, column) {
		return "", fmt.Errorf("%s has no column %q; it has %s", racks.NodesFile, column, strings.Join(site.Columns, ", "))
	}
	return column, nil
}

func wearRows(column string, report []health.Wear) [][]string {
	// These have a column only when some node has had them.
	kinds := slices.DeleteFunc(slices.Clone(health.HardwareKinds), func(kind string) bool {
		return (kind == "smart" || kind == "mca") && !slices.ContainsFunc(report, func(wear health.Wear) bool { return wear.Kinds[kind] > 0 })
	})
	rows := [][]string{slices.Concat([]string{column, "nodes", "failed", "before"}, kinds, []string{"verdict"})}
	for i, heading := range rows[0] {
		rows[0][i] = strings.ToUpper(heading)
	}
	for _, wear := range report {
		row := []string{wear.Group, strconv.Itoa(wear.Nodes), strconv.Itoa(wear.Failed), strconv.Itoa(wear.FailedBefore)}
		for _, kind := range kinds {
			row = append(row, strconv.Itoa(wear.Kinds[kind]))
		}
		verdict := ""
		if wear.Rising {
			verdict = "wearing out: fails more than it did"
		} else if wear.AboveOthers {
			verdict = "wearing out: fails more than the others"
		}
		rows = append(rows, append(row, verdict))
	}
	return rows
}
