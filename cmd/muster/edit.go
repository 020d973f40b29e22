package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"muster/internal/ops/edit"
	"muster/internal/ops/push"
)

const forceUsage = "go ahead even if that ends jobs, deletes accounts, replaces secrets or removes many nodes"

// addEditFlags gives a command --no-apply and --force, and returns it.
func addEditFlags(command *cobra.Command) *cobra.Command {
	command.Flags().Bool("no-apply", false, "change the site only; leave muster apply for later")
	if command.Flags().Lookup("force") == nil {
		command.Flags().Bool("force", false, forceUsage)
	}
	return command
}

func forces(command *cobra.Command) bool {
	force, _ := command.Flags().GetBool("force")
	return force
}

// editorFor reads the flags of addEditFlags.
func editorFor(command *cobra.Command) edit.Editor {
	noApply, _ := command.Flags().GetBool("no-apply")
	return edit.Editor{Dir: siteDir(), Force: forces(command), NoApply: noApply, Changes: os.Stderr, Say: note}
}

// pushStatus keeps muster from reporting a failed push twice.
func pushStatus(err error) error {
	if errors.Is(err, push.ErrFailed) {
		return exitStatus(exitFailed)
	}
	return err
}
