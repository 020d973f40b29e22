package world

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// baseManifestsDir keeps each base package's +MANIFEST. Nodes do not register
// them with pkg: there are hundreds, and it would be at every boot.
const baseManifestsDir = "usr/share/pkgbase"

// replacedCommands are those of the base packages' scripts whose work is done in another way.
var replacedCommands = []string{
	"certctl",       // by rehashCertificates
	"pwd_mkdb",      // by each node, as it fills /etc
	"cap_mkdb",      // libc reads login.conf itself when there is no database
	"services_mkdb", // and reads services.db only if nsswitch.conf says "db"
}

// InstallBase installs FreeBSD's base packages into an empty root. It runs none of their code.
func (w *World) InstallBase(files []string, log, warnings io.Writer) error {
	packages, err := readPackages(files)
	if err != nil {
		return err
	}
	if err := checkConflicts(packages); err != nil {
		return err
	}
	// The accounts go in first, since the other packages name their files' owners.
	first := slices.IndexFunc(packages, func(p *pkgFile) bool { return p.Files["/"+usersFile] != nil })
	if first < 0 {
		return fmt.Errorf("none of the chosen base packages has /%s; NANO_SETS needs base or minimal", usersFile)
	}
	for _, p := range slices.Concat(packages[first:first+1], packages[:first], packages[first+1:]) {
		_, _ = fmt.Fprintf(log, "installing %s\n", p.FullName())
		if err := w.installBasePackage(p); err != nil {
			return fmt.Errorf("%s: %w", p.FullName(), err)
		}
		if line := p.unknownCommand(); line != "" {
			_, _ = fmt.Fprintf(warnings, "warning: %s has an install script that was not run: %q\n", p.Name, line)
		}
	}
	return errors.Join(checkABI(packages, w.Version()), w.rehashCertificates())
}

func (w *World) installBasePackage(p *pkgFile) error {
	if err := w.unpack(p.file, binaryPackage); err != nil {
		return err
	}
	return errors.Join(w.makeAccounts(p), w.root.MkdirAll(baseManifestsDir, 0o755),
		w.root.WriteFile(path.Join(baseManifestsDir, p.Name+".json"), p.manifest, 0o644))
}

// unknownCommand gives the first line of a package's install scripts that nothing replaces, or "".
func (p *pkgFile) unknownCommand() string {
	for line := range strings.Lines(p.installScripts()) {
		words := strings.Fields(line)
		if len(words) > 0 && words[0][0] != '#' && !slices.Contains(replacedCommands, path.Base(words[0])) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}
