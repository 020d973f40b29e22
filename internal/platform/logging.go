package platform

// These are the same on both systems.
const (
	DnsmasqLog = "/var/log/muster-dnsmasq.log"
	// NodeLogs has a file NAME.log for each node.
	NodeLogs = "/var/log/muster-nodes"
)

// Logging is how nodes' logs and mail reach the head, and how logs are kept small.
type Logging struct {
	LogServer, MailServer Instance
	// LogRotator is newsyslog or logrotate. Cron, by LogExpiryFile, deletes what neither of them can.
	LogRotator, LogRotationFile, LogExpiryFile string
}

// Instance is a second copy of one of the system's daemons, which muster runs for the nodes alone.
// It has its own port and files, so the system's copy stays the admin's.
type Instance struct {
	Daemon
	Program string
	// InitFile is its rc script or unit, which apply writes.
	InitFile string
	// Nodes is the file that lists the nodes.
	Nodes string
}

var freeBSDLogging = Logging{
	LogServer: Instance{
		Daemon:  Daemon{"muster_syslog", "/usr/local/etc/muster-syslog.conf"},
		Program: "/usr/sbin/syslogd", InitFile: "/usr/local/etc/rc.d/muster_syslog", Nodes: "/usr/local/etc/muster-syslog.hosts",
	},
	MailServer: Instance{
		Daemon:  Daemon{"muster_mail", "/usr/local/etc/muster-mail.conf"},
		Program: "/usr/libexec/sendmail/sendmail", InitFile: "/usr/local/etc/rc.d/muster_mail", Nodes: "/usr/local/etc/muster-mail.hosts",
	},
	LogRotator:      "/usr/sbin/newsyslog",
	LogRotationFile: "/usr/local/etc/newsyslog.conf.d/muster.conf",
	LogExpiryFile:   "/usr/local/etc/cron.d/muster-logs",
}

var debianLogging = Logging{
	LogServer: Instance{
		Daemon:  Daemon{"muster-syslog", "/etc/muster-syslog.conf"},
		Program: "/usr/sbin/rsyslogd", InitFile: "/etc/systemd/system/muster-syslog.service", Nodes: "/etc/muster-syslog.json",
	},
	MailServer: Instance{
		Daemon:  Daemon{"muster-mail", "/etc/muster-mail.conf"},
		Program: "/usr/sbin/exim4", InitFile: "/etc/systemd/system/muster-mail.service", Nodes: "/etc/muster-mail.hosts",
	},
	LogRotator:      "/usr/sbin/logrotate",
	LogRotationFile: "/etc/logrotate.d/muster",
	LogExpiryFile:   "/etc/cron.d/muster-logs",
}
