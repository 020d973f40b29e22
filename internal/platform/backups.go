package platform

import (
	"os"
	"path/filepath"
	"strings"
)

// Backups is Bacula.
type Backups struct {
	BaculaDirector, BaculaStorage, BaculaClient Daemon
	BaculaConsoleConfig                         string
	BaculaScripts, BaculaPidDir                 string
	// BaculaSchema is the SQL of SQLite's tables. Where it is empty, Bacula's own scripts hold it,
	// and they show which database the package is built for.
	BaculaSchema string
	// BaculaRCDir has the rc scripts, where their names depend on the package's age.
	BaculaRCDir string
	// ListSockets gives the command that prints a line if something listens on a TCP port.
	ListSockets func(port string) []string
}

var freeBSDBackups = Backups{
	BaculaDirector:      Daemon{"bacula_dir", "/usr/local/etc/bacula/bacula-dir.conf"},
	BaculaStorage:       Daemon{"bacula_sd", "/usr/local/etc/bacula/bacula-sd.conf"},
	BaculaClient:        Daemon{"bacula_fd", "/usr/local/etc/bacula/bacula-fd.conf"},
	BaculaConsoleConfig: "/usr/local/etc/bacula/bconsole.conf",
	BaculaScripts:       "/usr/local/share/bacula",
	BaculaPidDir:        "/var/run",
	BaculaRCDir:         "/usr/local/etc/rc.d",
	ListSockets:         func(port string) []string { return []string{"sockstat", "-4lq", "-P", "tcp", "-p", port} },
}

var debianBackups = Backups{
	BaculaDirector:      Daemon{"bacula-director", "/etc/bacula/bacula-dir.conf"},
	BaculaStorage:       Daemon{"bacula-sd", "/etc/bacula/bacula-sd.conf"},
	BaculaClient:        Daemon{"bacula-fd", "/etc/bacula/bacula-fd.conf"},
	BaculaConsoleConfig: "/etc/bacula/bconsole.conf",
	BaculaScripts:       "/etc/bacula/scripts",
	BaculaPidDir:        "/run/bacula",
	BaculaSchema:        "/usr/share/dbconfig-common/data/bacula-director-sqlite3/install/sqlite3",
	ListSockets:         func(port string) []string { return []string{"ss", "-Hltn", "sport", "=", ":" + port} },
}

// BaculaName gives a Bacula daemon's name under this machine's init system. Older ports have bacula-dir for bacula_dir.
func (b Backups) BaculaName(daemon Daemon) string {
	installed := func(name string) bool {
		_, err := os.Stat(filepath.Join(b.BaculaRCDir, name))
		return err == nil
	}
	if older := strings.ReplaceAll(daemon.Name, "_", "-"); b.BaculaRCDir != "" && !installed(daemon.Name) && installed(older) {
		return older
	}
	return daemon.Name
}
