// Command muster provisions and runs a FreeBSD cluster.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
)

// Exit statuses beside 0.
const (
	exitFailed = 1
	exitUsage  = 2
)

// usageError is a mistake in the command line that a command finds once it runs.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// exitStatus ends muster with that status and no message, for a command that has said all there is to say.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// callerUmask is for the portal, which writes a user's own files.
var callerUmask int

func main() {
	// The caller's umask must reach neither what muster writes nor the programs and daemons that it starts.
	callerUmask = syscall.Umask(0o022)
	os.Exit(execute())
}

func execute() int {
	root, started := rootCommand()
	command, err := root.ExecuteContextC(context.Background())
	var status exitStatus
	switch {
	case err == nil:
		return 0
	case errors.As(err, &status):
		return int(status)
	case !*started || errors.As(err, &usageError{}):
		fmt.Fprintf(os.Stderr, "muster: %v\nSee `%s --help`.\n", err, command.CommandPath())
		return exitUsage
	}
	fmt.Fprintf(os.Stderr, "muster: %v\n", err)
	return exitFailed
}
