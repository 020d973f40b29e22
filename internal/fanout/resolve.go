package fanout

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"muster/racks"
	"muster/racks/nodeset"
)

// Resolve finds the sets' nodes in the site in siteDir. It fills in the host keys, the private keys and the user,
// where options has none, from the site and the calling user.
func Resolve(siteDir string, sets []string, options Options) ([]Target, Options, error) {
	targets, siteOptions, err := findTargets(siteDir, sets, options.KnownHostsFiles != nil)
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

// findTargets takes the sets as plain host names on a machine that has no site, if the caller has their host keys.
func findTargets(siteDir string, sets []string, hasHostKeys bool) ([]Target, Options, error) {
	if _, err := os.Stat(filepath.Join(siteDir, racks.SettingsFile)); errors.Is(err, fs.ErrNotExist) && hasHostKeys {
		targets, err := hostTargets(sets)
		return targets, Options{}, err
	}
	site, err := racks.Load(siteDir)
	if err != nil {
		return nil, Options{}, err
	}
	nodes, err := site.Select(sets...)
	return Targets(nodes), AsRoot(site), err
}

func hostTargets(sets []string) (targets []Target, err error) {
	var names []string
	for _, set := range sets {
		more, err := nodeset.Expand(set, nil)
		if err != nil {
			return nil, err
		}
		names = append(names, more...)
	}
	slices.SortFunc(names, nodeset.Compare)
	for _, name := range slices.Compact(names) {
		targets = append(targets, Target{Name: name})
	}
	return targets, nil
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
