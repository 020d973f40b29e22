package command

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"muster/internal/platform"
)

// NotInstalled is the error for something that a package would bring to this machine.
type NotInstalled struct{ What, Package string }

func (e NotInstalled) Error() string {
	return fmt.Sprintf("%s is not installed: run `%s`", e.What, platform.This().Install(e.Package))
}

// Unwrap makes it the same to errors.Is as any program that was not found.
func (NotInstalled) Unwrap() error { return exec.ErrNotFound }

// CheckProgram fails if a program of the platform's packages is not on the PATH, or not at the path given.
func CheckProgram(program string) error {
	name := filepath.Base(program)
	for _, from := range platform.This().Packages() {
		if slices.Contains(from.Programs, name) && !isProgram(program) {
			if program == name && isProgram("/usr/sbin/"+name) { // as after su with no dash
				return fmt.Errorf("%s: %w; add /usr/sbin to it", name, exec.ErrNotFound)
			}
			return NotInstalled{name, from.Name}
		}
	}
	return nil
}

// CheckDaemon fails if the init system could not start a daemon of the platform's packages.
func CheckDaemon(daemon string) error {
	for _, from := range platform.This().Packages() {
		if slices.Contains(from.Daemons, daemon) && !hasDaemon(daemon, from.Programs[0]) {
			return NotInstalled{daemon, from.Name}
		}
	}
	return nil
}

func hasDaemon(daemon, program string) bool {
	if platform.This().Name == "freebsd" {
		return Exists("/usr/local/etc/rc.d/" + daemon)
	}
	// Neither is enough: a removed package leaves its init script, and dnsmasq-base has the program with no unit.
	hasUnit := !Exists("/run/systemd/system") || Exists("/lib/systemd/system/"+daemon+".service") || Exists("/etc/init.d/"+daemon)
	return hasUnit && (isProgram(program) || isProgram("/usr/sbin/"+program))
}

// Exists says whether a file is there.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isProgram(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil
}
