package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	programs "muster/internal/command"
	"muster/internal/service"
	"muster/services/console"
)

func init() { register(consoleCommand) }

func consoleCommand() *cobra.Command {
	var showLog, readOnly bool
	command := &cobra.Command{
		Use:               "console NODE",
		Short:             "Attach to a node's serial console, or read its log",
		Long:              "Attach to a node's serial console through conserver. Ctrl-E c . leaves it, and Ctrl-E c ? lists the other keys.",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeNodes,
		RunE: func(command *cobra.Command, sets []string) error {
			site, nodes, err := loadNodes(sets)
			if err != nil {
				return err
			}
			if len(nodes) != 1 {
				return usagef("%s is %d nodes; a console belongs to one", sets[0], len(nodes))
			}
			if err := console.Check(site, nodes[0]); err != nil {
				return err
			}
			if showLog {
				lines, err := console.ReadLog(site, nodes[0])
				if err != nil {
					return err
				}
				return printLines(blankControls(lines)) // firmware would clear the reader's screen
			}
			if !term.IsTerminal(int(os.Stdin.Fd())) {
				return usagef("attaching needs a terminal; --log prints what the console has shown")
			}
			if err := console.Answers(command.Context()); errors.Is(err, service.ErrHung) {
				return fmt.Errorf("%w; --log prints what the console has shown", err)
			}
			argv := console.Client(site, nodes[0], readOnly)
			program, err := exec.LookPath(argv[0])
			if err != nil {
				return cmp.Or(programs.CheckProgram(argv[0]), err)
			}
			return syscall.Exec(program, argv, os.Environ())
		},
	}
	command.Flags().BoolVar(&showLog, "log", false, "print what the console has shown, and do not attach")
	command.Flags().BoolVar(&readOnly, "read-only", false, "watch without typing")
	return command
}
