package accounts

import (
	"path"
	"slices"
	"strings"

	"muster/internal/command"
	"muster/racks"
)

const (
	defaultShell = "/bin/sh"
	noLogin      = "/usr/sbin/nologin"
)

// accounts.sh gets both lists, and finds a shell on a node as findShell does.
var (
	shellDirs = []string{"/bin", "/usr/bin", "/usr/local/bin", "/usr/sbin"}
	// generalShells give way to sh where they are missing. Any other may be there to restrict its user, so it gives way to nologin.
	generalShells = strings.Fields("sh bash csh tcsh zsh ksh ksh93 mksh oksh dash fish")
)

// findShell gives the path of a user's shell on a machine where exists tests for a file, or else of its stand-in.
func findShell(shell string, exists func(path string) bool) (_ string, found bool) {
	if path.IsAbs(shell) && exists(shell) {
		return shell, true
	}
	name := path.Base(shell)
	for _, dir := range shellDirs {
		if exists(dir + "/" + name) {
			return dir + "/" + name, true
		}
	}
	if slices.Contains(generalShells, name) {
		return defaultShell, false
	}
	return noLogin, false
}

// headShell is empty if the site leaves the user's shell on the head alone.
func headShell(site *racks.Site, name string) (shell string) {
	if !site.Access.HeadShell && !slices.Contains(site.Access.Admins, name) {
		return noLogin
	} else if shell = site.Users[name].Shell; shell != "" {
		shell, _ = findShell(shell, command.Exists)
	}
	return shell
}
