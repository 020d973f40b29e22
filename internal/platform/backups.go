package platform

// Backups is Bacula.
type Backups struct {
	BaculaDirector, BaculaStorage, BaculaClient Daemon
	BaculaConsoleConfig                         string
	BaculaScripts, BaculaPidDir                 string
	// BaculaCatalog is the database that the package is built for; BaculaSchema is its SQL for SQLite's tables.
	BaculaCatalog, BaculaSchema string
}

var freeBSDBackups = Backups{
	BaculaDirector:      Daemon{"bacula-dir", "/usr/local/etc/bacula/bacula-dir.conf"},
	BaculaStorage:       Daemon{"bacula-sd", "/usr/local/etc/bacula/bacula-sd.conf"},
	BaculaClient:        Daemon{"bacula-fd", "/usr/local/etc/bacula/bacula-fd.conf"},
	BaculaConsoleConfig: "/usr/local/etc/bacula/bconsole.conf",
	BaculaScripts:       "/usr/local/share/bacula",
	BaculaPidDir:        "/var/run",
	BaculaCatalog:       "postgresql",
}

var debianBackups = Backups{
	BaculaDirector:      Daemon{"bacula-director", "/etc/bacula/bacula-dir.conf"},
	BaculaStorage:       Daemon{"bacula-sd", "/etc/bacula/bacula-sd.conf"},
	BaculaClient:        Daemon{"bacula-fd", "/etc/bacula/bacula-fd.conf"},
	BaculaConsoleConfig: "/etc/bacula/bconsole.conf",
	BaculaScripts:       "/etc/bacula/scripts",
	BaculaPidDir:        "/run/bacula",
	BaculaCatalog:       "sqlite",
	BaculaSchema:        "/usr/share/dbconfig-common/data/bacula-director-sqlite3/install/sqlite3",
}
