package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"muster/internal/state/secrets"
)

func powerPasswordCommand() *cobra.Command {
	return addEditFlags(&cobra.Command{
		Use:   "password [SET...]",
		Short: "Tell muster the password of the BMCs",
		Long: `Read a BMC password from the terminal or standard input, and keep it among the site's secrets.
Without a SET it is used for every node that has none of its own. The BMCs themselves are not changed.`,
		ValidArgsFunction: completeNodes,
		RunE: func(command *cobra.Command, sets []string) error {
			return editorFor(command).ApplyAfter(command.Context(), func() error { return askBMCPassword(sets) })
		},
	})
}

func askBMCPassword(sets []string) error {
	site, nodes, err := loadNodes(sets)
	if err != nil {
		return err
	}
	if len(sets) == 0 {
		nodes = nil
	} else if len(nodes) == 0 {
		return fmt.Errorf("%s has no nodes", strings.Join(sets, " "))
	}
	var typed []byte
	if input := int(os.Stdin.Fd()); term.IsTerminal(input) {
		fmt.Fprintf(os.Stderr, "Password of %s on the BMCs: ", site.Power.User)
		typed, err = term.ReadPassword(input)
		note("")
	} else {
		typed, err = io.ReadAll(io.LimitReader(os.Stdin, 1024))
	}
	if err != nil {
		return err
	}
	return secrets.SetBMCPassword(site, nodes, strings.TrimRight(string(typed), "\r\n"))
}
