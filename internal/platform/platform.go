// Package platform is the one table of what differs between a FreeBSD and a Debian head.
package platform

import "runtime"

// Platform is all that differs between the systems that a head can run.
type Platform struct {
	Name              string
	SiteDir, StateDir string

	// Control gives the command for enable, status, restart, reload or stop.
	Control func(verb, daemon string) []string
	// AddUser gives the commands that make an account with its group and home.
	AddUser func(name, uid, fullName string) [][]string
	// RemoveUser, followed by a name, is the command that deletes an account and its group, and no file.
	RemoveUser []string

	Dnsmasq Daemon
	// LogRotation is the file, and the line with the log's path as %s, that keeps dnsmasq's log small.
	LogRotationFile, LogRotation string

	NFS Daemon
	// NFSHelpers start before the NFS server; ExportsSyntax is "mountd" or "ganesha".
	NFSHelpers    []string
	ExportsSyntax string

	Qmaster Daemon
	SGERoot string
	// SGECommon is the cell's common directory, by a path that can be made before the cell is.
	SGECommon string
	// SGETools holds spoolinit where apply must make the cell; FreeBSD's rc script makes its own.
	SGETools string

	// QmasterUnitFile, if the init system needs one, has qmaster start after munged.
	QmasterUnitFile string
	// SGEDefaults, where qmaster is not our build, is the script that each Grid Engine command reads first.
	SGEDefaults string

	// Munge's Config is its key.
	Munge     Daemon
	MungeUser string

	NTP        Daemon
	NTPProgram string

	Gmond, Gmetad Daemon
	RRDDir        string

	Nagios                              Daemon
	NagiosProgram, NagiosPlugins        string
	NagiosVar, NagiosLog, NagiosPidFile string

	PowermanDevices string // the directory of powerman's scripts for power controllers

	Conserver                    Daemon
	ConserverUser, ConserverLogs string

	BaculaDirector, BaculaStorage, BaculaClient Daemon
	BaculaConsoleConfig                         string
	BaculaScripts, BaculaPidDir                 string
	// BaculaCatalog is the database that the package is built for; BaculaSchema is its SQL for SQLite's tables.
	BaculaCatalog, BaculaSchema string
	// SGEState lists the directories in which qmaster keeps its cell and spool.
	SGEState []string
}

// Daemon is a service's name under the init system, and its main settings file.
type Daemon struct{ Name, Config string }

// ByName is keyed by the setting head.system.
var ByName = map[string]Platform{
	"freebsd": {
		Name: "freebsd", SiteDir: "/usr/local/etc/muster", StateDir: "/var/db/muster",
		Control: func(verb, daemon string) []string { return []string{"service", daemon, verb} },
		AddUser: func(name, uid, fullName string) [][]string {
			return [][]string{
				{"pw", "groupadd", name, "-g", uid},
				{"pw", "useradd", name, "-u", uid, "-g", uid, "-c", fullName, "-m", "-d", "/home/" + name, "-s", "/bin/sh"},
			}
		},
		RemoveUser:      []string{"pw", "userdel", "-n"},
		Dnsmasq:         Daemon{"dnsmasq", "/usr/local/etc/dnsmasq.conf"},
		LogRotationFile: "/usr/local/etc/newsyslog.conf.d/muster.conf",
		LogRotation:     "%s nobody:wheel 640 3 10000 * - /var/run/dnsmasq.pid SIGUSR2\n",
		NFS:             Daemon{"mountd", "/etc/exports"},
		NFSHelpers:      []string{"rpcbind", "nfsd"},
		ExportsSyntax:   "mountd",
		Qmaster:         Daemon{Name: "sge_qmaster"},
		SGERoot:         "/usr/local/sge",
		SGECommon:       "/var/db/sge/default/common",
		Gmond:           Daemon{"gmond", "/usr/local/etc/gmond.conf"},
		Gmetad:          Daemon{"gmetad", "/usr/local/etc/gmetad.conf"},
		RRDDir:          "/var/db/ganglia/rrds",
		Nagios:          Daemon{"nagios", "/usr/local/etc/nagios/nagios.cfg"},
		NagiosProgram:   "/usr/local/bin/nagios",
		NagiosPlugins:   "/usr/local/libexec/nagios",
		NagiosVar:       "/var/spool/nagios",
		NagiosLog:       "/var/spool/nagios/nagios.log",
		NagiosPidFile:   "/var/spool/nagios/nagios.lock",

		Munge:      Daemon{"munged", "/usr/local/etc/munge/munge.key"},
		MungeUser:  "root",
		NTP:        Daemon{"ntpd", "/etc/ntp.conf"},
		NTPProgram: "ntpd",

		PowermanDevices: "/usr/local/etc/powerman",
		Conserver:       Daemon{"conserver", "/usr/local/etc/conserver.cf"},
		ConserverUser:   "root",
		ConserverLogs:   "/var/log/consoles",

		BaculaDirector:      Daemon{"bacula-dir", "/usr/local/etc/bacula/bacula-dir.conf"},
		BaculaStorage:       Daemon{"bacula-sd", "/usr/local/etc/bacula/bacula-sd.conf"},
		BaculaClient:        Daemon{"bacula-fd", "/usr/local/etc/bacula/bacula-fd.conf"},
		BaculaConsoleConfig: "/usr/local/etc/bacula/bconsole.conf",
		BaculaScripts:       "/usr/local/share/bacula",
		BaculaPidDir:        "/var/run",
		BaculaCatalog:       "postgresql",
		SGEState:            []string{"/var/db/sge/default", "/var/spool/gridengine/qmaster"},
	},
	"debian": {
		Name: "debian", SiteDir: "/etc/muster", StateDir: "/var/lib/muster",
		Control: func(verb, daemon string) []string { return []string{"systemctl", verb, daemon} },
		AddUser: func(name, uid, fullName string) [][]string {
			return [][]string{
				{"groupadd", "-f", "-g", uid, name},
				{"useradd", "-u", uid, "-g", uid, "-c", fullName, "-m", "-d", "/home/" + name, "-s", "/bin/sh", "-p", "*", name},
			}
		},
		RemoveUser:      []string{"userdel", "--force"},
		Dnsmasq:         Daemon{"dnsmasq", "/etc/dnsmasq.d/muster.conf"},
		LogRotationFile: "/etc/logrotate.d/muster",
		LogRotation:     "%s {\n\tsize 10M\n\trotate 3\n\tcopytruncate\n\tmissingok\n}\n",
		NFS:             Daemon{"nfs-ganesha", "/etc/ganesha/ganesha.conf"},
		NFSHelpers:      []string{"rpcbind"},
		ExportsSyntax:   "ganesha",
		Qmaster:         Daemon{Name: "gridengine-master"},
		SGERoot:         "/var/lib/gridengine",
		SGECommon:       "/var/lib/gridengine/default/common",
		SGETools:        "/usr/lib/gridengine",
		Gmond:           Daemon{"ganglia-monitor", "/etc/ganglia/gmond.conf"},
		Gmetad:          Daemon{"gmetad", "/etc/ganglia/gmetad.conf"},
		RRDDir:          "/var/lib/ganglia/rrds",
		Nagios:          Daemon{"nagios4", "/etc/nagios4/nagios.cfg"},
		NagiosProgram:   "/usr/sbin/nagios4",
		NagiosPlugins:   "/usr/lib/nagios/plugins",
		NagiosVar:       "/var/lib/nagios4",
		NagiosLog:       "/var/log/nagios4/nagios.log",
		NagiosPidFile:   "/var/run/nagios4/nagios4.pid",

		QmasterUnitFile: "/etc/systemd/system/gridengine-master.service.d/muster.conf",
		SGEDefaults:     "/etc/default/gridengine",
		Munge:           Daemon{"munge", "/etc/munge/munge.key"},
		MungeUser:       "munge",
		NTP:             Daemon{"chrony", "/etc/chrony/conf.d/muster.conf"},
		NTPProgram:      "chronyd",

		PowermanDevices: "/etc/powerman",
		Conserver:       Daemon{"conserver-server", "/etc/conserver/conserver.cf"},
		ConserverUser:   "conservr",
		ConserverLogs:   "/var/log/conserver",

		BaculaDirector:      Daemon{"bacula-director", "/etc/bacula/bacula-dir.conf"},
		BaculaStorage:       Daemon{"bacula-sd", "/etc/bacula/bacula-sd.conf"},
		BaculaClient:        Daemon{"bacula-fd", "/etc/bacula/bacula-fd.conf"},
		BaculaConsoleConfig: "/etc/bacula/bconsole.conf",
		BaculaScripts:       "/etc/bacula/scripts",
		BaculaPidDir:        "/run/bacula",
		BaculaCatalog:       "sqlite",
		BaculaSchema:        "/usr/share/dbconfig-common/data/bacula-director-sqlite3/install/sqlite3",
		SGEState:            []string{"/var/lib/gridengine/default", "/var/spool/gridengine"},
	},
}

// This is the row for the machine that muster runs on.
func This() Platform {
	if runtime.GOOS == "freebsd" {
		return ByName["freebsd"]
	}
	return ByName["debian"]
}
