// Package platform is the one table of what differs between a FreeBSD and a Debian head.
// Each of its other files holds the columns of one concern, for both systems.
package platform

import "runtime"

// Platform is all that differs between the systems that a head can run.
type Platform struct {
	Name string
	System
	Accounts
	Netboot
	Scheduling
	Monitoring
	Consoles
	Backups
	Logging
}

// Daemon is a service's name under the init system, and its main settings file.
type Daemon struct{ Name, Config string }

// ByName is keyed by the setting head.system.
var ByName = map[string]Platform{
	"freebsd": {"freebsd", freeBSDSystem, freeBSDAccounts, freeBSDNetboot, freeBSDScheduling, freeBSDMonitoring, freeBSDConsoles, freeBSDBackups, freeBSDLogging},
	"debian":  {"debian", debianSystem, debianAccounts, debianNetboot, debianScheduling, debianMonitoring, debianConsoles, debianBackups, debianLogging},
}

// This is the row for the machine that muster runs on.
func This() Platform {
	if runtime.GOOS == "freebsd" {
		return ByName["freebsd"]
	}
	return ByName["debian"]
}
