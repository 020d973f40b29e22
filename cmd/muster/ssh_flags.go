package main

import (
	"math"
	"time"

	"github.com/spf13/cobra"

	"muster/internal/fanout"
)

// sshFlags are the flags that run and copy share.
type sshFlags struct {
	options                        fanout.Options
	commandSeconds, connectSeconds float64
	gather, asJSON                 bool
}

func (f *sshFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.IntVarP(&f.options.Fanout, "fanout", "f", fanout.DefaultFanout, "the most nodes in progress at once")
	flags.Float64VarP(&f.commandSeconds, "timeout", "t", 0, "stop a node after this many `seconds` (default no limit)")
	flags.Float64Var(&f.connectSeconds, "connect-timeout", fanout.DefaultConnectTimeout.Seconds(), "`seconds` to wait for a login")
	flags.StringVarP(&f.options.User, "user", "l", "", "the `user` to log in as (default yourself)")
	flags.StringArrayVarP(&f.options.KeyFiles, "key", "i", nil, "a private key `file` (default the site's and yours); ssh-agent is asked too")
	flags.StringArrayVar(&f.options.KnownHostsFiles, "known-hosts", nil, "a `file` of host keys (default the site's)")
	flags.IntVarP(&f.options.Port, "port", "p", 22, "the nodes' SSH port")
	flags.BoolVar(&f.asJSON, "json", false, "print a list with each node's status and output")
}

func (f *sshFlags) check() error {
	switch {
	case f.options.Fanout < 1:
		return usagef("--fanout must be at least 1")
	case f.options.Port < 1 || f.options.Port > math.MaxUint16:
		return usagef("--port must be from 1 to %d", math.MaxUint16)
	case !(f.commandSeconds >= 0 && f.commandSeconds <= math.MaxInt32):
		return usagef("--timeout must be a number of seconds, or 0 for no limit")
	case !(f.connectSeconds > 0 && f.connectSeconds <= math.MaxInt32):
		return usagef("--connect-timeout must be a number of seconds above 0")
	}
	return nil
}

// resolve checks the flags, and finds the nodes.
func (f *sshFlags) resolve(sets []string) ([]fanout.Target, fanout.Options, error) {
	options := f.options
	if err := f.check(); err != nil {
		return nil, options, err
	}
	options.CommandTimeout = time.Duration(f.commandSeconds * float64(time.Second))
	options.ConnectTimeout = time.Duration(f.connectSeconds * float64(time.Second))
	return fanout.Resolve(siteDir(), sets, options)
}
