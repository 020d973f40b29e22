package main

import (
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"muster/internal/ops/rotate"
	"muster/racks"
)

func init() { register(secretsCommand) }

func secretsCommand() *cobra.Command {
	return parent("secrets", "Rotate the cluster's keys and passwords", secretsRotateCommand(), secretsListCommand())
}

func secretsRotateCommand() *cobra.Command {
	options := rotate.Options{Results: os.Stdout, Say: note}
	command := &cobra.Command{
		Use:   "rotate [KIND | bmc SET...]",
		Short: "Replace the keys and passwords of the running cluster",
		Long: `Apply the site, and replace one kind of secret, or all of these:

  ssh      the key with which the head logs in to nodes
  host     the nodes' host keys
  munge    the MUNGE key
  backup   Bacula's passwords
  console  conserver's certificate

Jobs go on, and a node that is off boots with the new keys. A node that may be running and does not answer holds
the rotation up, as a backup in progress does. Run the command again to finish one that was held up or interrupted.

The kind bmc is rotated only when it is named. It gives the IPMI BMC of each node in the SET a password of its own.`,
		Example:   "  muster secrets rotate\n  muster secrets rotate ssh\n  muster secrets rotate bmc @rack1",
		Args:      checkKind,
		ValidArgs: append(rotate.Kinds(), rotate.BMC),
		RunE: func(command *cobra.Command, args []string) error {
			if _, err := loadOnHead(); err != nil {
				return err
			}
			options.Dir = siteDir()
			if len(args) > 0 {
				options.Kind = strings.ToLower(args[0])
			}
			if options.Kind == rotate.BMC {
				return rotate.BMCs(command.Context(), options, args[1:])
			}
			return rotate.Run(command.Context(), options)
		},
	}
	command.Flags().BoolVar(&options.Force, "force", false, "go on without the nodes that do not answer, and end a backup in progress")
	return command
}

func checkKind(command *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return nil
	case !slices.Contains(command.ValidArgs, strings.ToLower(args[0])):
		return usagef("%q is no kind of secret; the kinds are %s", args[0], strings.Join(command.ValidArgs, ", "))
	case strings.EqualFold(args[0], rotate.BMC):
		return needsNodes(command, args[1:])
	case len(args) > 1:
		return usagef("name one kind, or none for all; only %s takes nodes", rotate.BMC)
	}
	return nil
}

func secretsListCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "list",
		Short: "List the kinds of secret, and when each was last rotated",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			site, err := racks.Load(siteDir())
			if err != nil {
				return err
			}
			statuses, err := rotate.List(site)
			if err != nil {
				return err
			} else if asJSON {
				return printJSON(statuses)
			}
			rows := [][]string{{"KIND", "ROTATED", "WHAT"}}
			for _, status := range statuses {
				rotated := "never"
				if status.Unfinished {
					rotated = "unfinished"
				} else if status.Rotated != nil {
					rotated = status.Rotated.Local().Format(time.DateTime)
				}
				rows = append(rows, []string{status.Kind, rotated, status.What})
			}
			return printTable(rows)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print an object for each kind")
	return command
}
