package main

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"muster/internal/fanout"
	"muster/racks"
	"muster/racks/nodeset"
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
	flags.Float64VarP(&f.commandSeconds, "timeout", "t", 0, "stop a node after so many `seconds` (default no limit)")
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

// resolve finds the nodes, and fills in the options that no flag gave.
func (f *sshFlags) resolve(sets []string) ([]fanout.Target, fanout.Options, error) {
	options := f.options
	if err := f.check(); err != nil {
		return nil, options, err
	}
	options.CommandTimeout = time.Duration(f.commandSeconds * float64(time.Second))
	options.ConnectTimeout = time.Duration(f.connectSeconds * float64(time.Second))

	targets, siteOptions, err := f.targets(sets)
	if err != nil {
		return nil, options, err
	}
	if len(targets) == 0 {
		return nil, options, fmt.Errorf("%s holds no nodes", strings.Join(sets, " "))
	}
	if options.KnownHostsFiles == nil {
		options.KnownHostsFiles = siteOptions.KnownHostsFiles
		if _, err := os.Stat(options.KnownHostsFiles[0]); errors.Is(err, fs.ErrNotExist) {
			return nil, options, errors.New("the site has no host keys yet: run `muster apply`, or give --known-hosts")
		}
	}
	if options.KeyFiles == nil {
		options.KeyFiles = slices.DeleteFunc(append(siteOptions.KeyFiles, ownKeyFiles()...), unreadable)
	}
	if options.User == "" && os.Geteuid() != 0 {
		self, err := user.Current()
		if err != nil {
			return nil, options, fmt.Errorf("give the user with -l: %w", err)
		}
		options.User = self.Username
	}
	return targets, options, nil
}

// targets takes the sets as plain host names on a machine that has no site, given --known-hosts.
func (f *sshFlags) targets(sets []string) ([]fanout.Target, fanout.Options, error) {
	_, err := os.Stat(filepath.Join(siteDir(), racks.SettingsFile))
	if !errors.Is(err, fs.ErrNotExist) || f.options.KnownHostsFiles == nil {
		site, nodes, err := loadNodes(sets)
		if err != nil {
			return nil, fanout.Options{}, err
		}
		return fanout.Targets(nodes), fanout.AsRoot(site), nil
	}
	var names []string
	for _, set := range sets {
		more, err := nodeset.Expand(set, nil)
		if err != nil {
			return nil, fanout.Options{}, err
		}
		names = append(names, more...)
	}
	slices.SortFunc(names, nodeset.Compare)
	var targets []fanout.Target
	for _, name := range slices.Compact(names) {
		targets = append(targets, fanout.Target{Name: name})
	}
	return targets, fanout.Options{}, nil
}

func ownKeyFiles() (files []string) {
	if home, err := os.UserHomeDir(); err == nil {
		for _, name := range []string{"id_ed25519", "id_ecdsa", "id_rsa"} {
			files = append(files, filepath.Join(home, ".ssh", name))
		}
	}
	return files
}

func unreadable(path string) bool {
	file, err := os.Open(path)
	return err != nil || file.Close() != nil
}
