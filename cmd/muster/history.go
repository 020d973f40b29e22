package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"muster/internal/state/history"
	"muster/racks"
)

func init() {
	register(historyCommand, undoCommand)
	history.Warn = func(err error) { note("muster: warning: %v", err) }
}

// changeNumber reads the optional N, and gives 0 without one.
func changeNumber(args []string) (int, error) {
	if len(args) == 0 {
		return 0, nil
	}
	number, err := strconv.Atoi(args[0])
	if err != nil || number < 1 {
		return 0, usagef("%q is not the number of a change; `muster history` lists them", args[0])
	}
	return number, nil
}

func historyCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "history [N]",
		Short: "List the changes to the site, or show one",
		Long: `List who changed the site, when and by what command, oldest first. With N, show that change's difference.
A hand edit is recorded by the next apply, or the next command that changes the site.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			number, err := changeNumber(args)
			if err != nil {
				return err
			}
			site, err := racks.LoadUnchecked(siteDir())
			if err != nil {
				return err
			} else if number > 0 {
				return printChange(site, number, asJSON)
			}
			return printHistory(site, asJSON)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print an object for each change; with N, it has the difference too")
	return command
}

func printHistory(site *racks.Site, asJSON bool) error {
	entries, err := history.List(site)
	if history.HasUnrecordedEdits(site) {
		defer note("the site has a hand edit that is not recorded yet; `muster apply` records it, and `muster undo` takes it back")
	}
	switch {
	case entries == nil:
		return err
	case asJSON:
		return errors.Join(printJSON(entries), err)
	case len(entries) == 0 && err == nil:
		note("no change is on record")
		return nil
	}
	rows := [][]string{{"N", "TIME", "USER", "CHANGE", "COMMAND"}}
	for _, entry := range entries {
		rows = append(rows, []string{strconv.Itoa(entry.Number), entry.Time.Local().Format(time.DateTime), entry.User, describeChange(entry), describeCommand(entry)})
	}
	return errors.Join(printTable(rows), err)
}

func describeChange(entry history.Entry) string {
	text := entry.Summary
	if entry.Undoes != 0 {
		text += fmt.Sprintf(" (undo of %d)", entry.Undoes)
	}
	if entry.UndoneBy != 0 {
		text += fmt.Sprintf(" (undone by %d)", entry.UndoneBy)
	}
	return text
}

func describeCommand(entry history.Entry) string {
	return map[string]string{history.ByHand: "hand edit, found by ", history.Overlay: "hand edit, found by ", history.Gap: "found by "}[entry.Kind] + entry.Command
}

func printChange(site *racks.Site, number int, asJSON bool) error {
	change, err := history.Get(site, number)
	if err != nil {
		return err
	} else if asJSON {
		return printJSON(change)
	}
	user := change.User
	if change.Account != user {
		user += ", as " + change.Account
	}
	lines := append([]string{
		fmt.Sprintf("Change:  %d, %s", change.Number, describeChange(change.Entry)),
		"Time:    " + change.Time.Local().Format(time.DateTime),
		"User:    " + user,
		"Command: " + describeCommand(change.Entry),
		"",
	}, strings.Split(strings.TrimSuffix(cmp.Or(change.Diff, "no difference"), "\n"), "\n")...)
	return printLines(blankControls(lines))
}

func undoCommand() *cobra.Command {
	return addEditFlags(&cobra.Command{
		Use:   "undo [N]",
		Short: "Take back the last change to the site, or change N",
		Long: `Take a change out of the site, keep the later ones, and apply. Without N it is the last change that is still
in force, so each undo goes one further back; to bring a change back, undo its undo.
It is refused if a later change touched the same node's column or the same setting, and by the guards like any other change.`,
		Example: "  muster undo\n  muster undo 41",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			number, err := changeNumber(args)
			if err != nil {
				return err
			}
			return pushStatus(editorFor(command).Undo(command.Context(), number))
		},
	})
}
