package platform

// QmasterLog is the same on both heads.
const QmasterLog = "/var/spool/gridengine/qmaster/messages"

// Scheduling is Grid Engine, with MUNGE and the time daemon that it needs.
type Scheduling struct {
	Qmaster Daemon
	SGERoot string
	// SGECommon is the cell's common directory, by a path that can be made before the cell is.
	SGECommon string
	// AutoFile is the cron job that runs the automatic steps.
	AutoFile string
	// SGETools holds spoolinit where apply must make the cell; FreeBSD's rc script makes its own.
	SGETools string
	// QmasterUnit is what qmaster's systemd unit lacks.
	QmasterUnit string
	// SGEDefaults, where qmaster is not our build, is the script that each Grid Engine command reads first.
	SGEDefaults string
	// Munge's Config is its key.
	Munge      Daemon
	MungeUser  string
	NTP        Daemon
	NTPProgram string
	// SGEState lists the directories in which qmaster keeps its cell and spool.
	SGEState []string
}

var freeBSDScheduling = Scheduling{
	Qmaster:    Daemon{Name: "sge_qmaster"},
	SGERoot:    "/usr/local/sge",
	SGECommon:  "/var/db/sge/default/common",
	AutoFile:   "/usr/local/etc/cron.d/muster-auto",
	Munge:      Daemon{"munged", "/usr/local/etc/munge/munge.key"},
	MungeUser:  "root",
	NTP:        Daemon{"ntpd", "/etc/ntp.conf"},
	NTPProgram: "ntpd",
	SGEState:   []string{"/var/db/sge/default", "/var/spool/gridengine/qmaster"},
}

// Debian's init script looks for a pid file that qmaster never writes, so it says that it has stopped qmaster and has not.
const (
	debianStopQmaster = "/sbin/start-stop-daemon --stop --quiet --oknodo --retry 60 --name sge_qmaster --pidfile /var/spool/gridengine/qmaster/qmaster.pid"
	debianQmasterUnit = `# The init script cannot stop qmaster, and its unit would stay active after qmaster has died.
KillMode=control-group
RemainAfterExit=no
# One that was started by hand, or that outlived an earlier stop, would keep the port.
ExecStartPre=-` + debianStopQmaster + "\n"
)

var debianScheduling = Scheduling{
	Qmaster:     Daemon{Name: "gridengine-master"},
	SGERoot:     "/var/lib/gridengine",
	SGECommon:   "/var/lib/gridengine/default/common",
	AutoFile:    "/etc/cron.d/muster-auto",
	SGETools:    "/usr/lib/gridengine",
	QmasterUnit: debianQmasterUnit,
	SGEDefaults: "/etc/default/gridengine",
	Munge:       Daemon{"munge", "/etc/munge/munge.key"},
	MungeUser:   "munge",
	NTP:         Daemon{"chrony", "/etc/chrony/conf.d/muster.conf"},
	NTPProgram:  "chronyd",
	SGEState:    []string{"/var/lib/gridengine/default", "/var/spool/gridengine"},
}
