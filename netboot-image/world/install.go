package world

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

// manifestsDir keeps each package's +MANIFEST, numbered in the order of installation.
const manifestsDir = "var/db/pkg/manifests"

// InstallPackages installs the wanted packages of a directory with their
// dependencies and accounts, and returns them. It runs none of their code.
func (w *World) InstallPackages(dir string, wanted []string, log io.Writer) ([]*Package, error) {
	packages, err := choosePackages(dir, wanted)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(checkABI(packages, w.Version()), checkConflicts(packages)); err != nil {
		return nil, err
	}
	for i, p := range packages {
		_, _ = fmt.Fprintf(log, "installing %s-%s\n", p.Name, p.Version)
		if err := w.makeAccounts(p); err != nil {
			return nil, fmt.Errorf("%s: %w", p.File, err)
		}
		if err := w.unpack(p.File, binaryPackage); err != nil {
			return nil, err
		}
		record := fmt.Sprintf("%s/%04d-%s.json", manifestsDir, i+1, p.Name)
		err := errors.Join(w.copySamples(p), w.root.MkdirAll(manifestsDir, 0o755), w.root.WriteFile(record, p.manifest, 0o644))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.File, err)
		}
		if p.Scripts["post-install"] != "" {
			_, _ = fmt.Fprintf(log, "%s has a post-install script, which was not run\n", p.Name)
		}
	}
	return packages, nil
}

var userlandVersion = regexp.MustCompile(`(?m)^USERLAND_VERSION="(.+)"`)

// Version gives the image's FreeBSD version, such as 15.1-RELEASE, or "".
func (w *World) Version() string {
	script, _ := w.root.ReadFile("bin/freebsd-version")
	if match := userlandVersion.FindSubmatch(script); match != nil {
		return string(match[1])
	}
	return ""
}

func checkABI(packages []*Package, version string) error {
	major, _, _ := strings.Cut(version, ".")
	for _, p := range packages {
		abi := strings.Split(p.ABI, ":")
		if major != "" && len(abi) > 1 && abi[1] != "*" && abi[1] != major {
			return fmt.Errorf("%s is for %s, and the sets are FreeBSD %s", p.File, p.ABI, version)
		}
	}
	return nil
}

func checkConflicts(packages []*Package) error {
	owners := map[string]string{}
	for _, p := range packages {
		for _, file := range p.paths() {
			if other, taken := owners[file]; taken {
				return fmt.Errorf("the packages %s and %s both install %s", other, p.Name, file)
			}
			owners[file] = p.Name
		}
	}
	return nil
}

func (p *Package) paths() []string {
	paths := slices.Sorted(maps.Keys(p.Files))
	for i := range paths {
		paths[i] = unescape(paths[i])
	}
	return paths
}

// unescape undoes the percent-encoding that pkg applies to paths and scripts.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func (w *World) makeAccounts(p *Package) error {
	accounts, err := w.loadAccounts()
	if err != nil {
		return err
	}
	script := p.Scripts["pre-install"] + "\n" + p.Scripts["install"] + "\n" + p.Scripts["post-install"]
	added, err := accounts.runPw(unescape(script))
	for _, name := range p.Groups {
		err = errors.Join(err, accounts.addGroup(name, ""))
	}
	for _, name := range p.Users {
		err = errors.Join(err, accounts.addUser(newUser(map[string]string{"-n": name})))
	}
	if err != nil {
		return err
	}
	for _, u := range added {
		if err := w.makeHome(accounts, u); err != nil {
			return err
		}
	}
	return w.saveAccounts(accounts)
}

func (w *World) makeHome(accounts *accounts, u user) error {
	home := path.Clean("/" + u.home)[1:]
	if _, err := w.root.Lstat(home); err == nil || slices.Contains([]string{"", "nonexistent", "var/empty", "dev/null"}, home) {
		return nil
	}
	if err := w.root.MkdirAll(home, 0o755); err != nil {
		return err
	}
	gid := accounts.groups.idOr(u.group, 0)
	if row := accounts.groups.find(2, u.group); row != nil {
		gid = accounts.groups.idOr(row[0], 0)
	}
	return w.root.Chown(home, accounts.users.idOr(u.name, 0), gid)
}
