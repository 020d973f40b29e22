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

// InstallPackages installs package files in order, with their accounts. It runs none of their code.
func (w *World) InstallPackages(files []string, log io.Writer) error {
	packages, err := readPackages(files)
	if err != nil {
		return err
	}
	if err := errors.Join(checkABI(packages, w.Version()), checkConflicts(packages), w.checkBaseLibraries(packages)); err != nil {
		return err
	}
	for i, p := range packages {
		_, _ = fmt.Fprintf(log, "installing %s\n", p.FullName())
		if err := w.makeAccounts(p); err != nil {
			return fmt.Errorf("%s: %w", p.FullName(), err)
		}
		if err := w.unpack(p.file, binaryPackage); err != nil {
			return err
		}
		record := fmt.Sprintf("%s/%04d-%s.json", manifestsDir, i+1, p.Name)
		err := errors.Join(w.copySamples(p), w.root.MkdirAll(manifestsDir, 0o755), w.root.WriteFile(record, p.manifest, 0o644))
		if err != nil {
			return fmt.Errorf("%s: %w", p.FullName(), err)
		}
		if p.Scripts["post-install"] != "" {
			_, _ = fmt.Fprintf(log, "%s has a post-install script, which was not run\n", p.Name)
		}
	}
	return nil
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

func checkABI(packages []*pkgFile, version string) error {
	major, _, _ := strings.Cut(version, ".")
	for _, p := range packages {
		abi := strings.Split(p.ABI, ":")
		if major != "" && len(abi) > 1 && abi[1] != "*" && abi[1] != major {
			return fmt.Errorf("%s is for %s, and the sets are FreeBSD %s", p.FullName(), p.ABI, version)
		}
	}
	return nil
}

func checkConflicts(packages []*pkgFile) error {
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

func (p *pkgFile) paths() []string {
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

func (p *pkgFile) installScripts() string {
	return unescape(p.Scripts["pre-install"] + "\n" + p.Scripts["install"] + "\n" + p.Scripts["post-install"])
}

func (w *World) makeAccounts(p *pkgFile) error {
	accounts, err := w.loadAccounts()
	if err != nil {
		return err
	}
	added, err := accounts.runPw(p.installScripts())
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
