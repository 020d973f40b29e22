package platform

// Monitoring is Ganglia and Nagios.
type Monitoring struct {
	Gmond, Gmetad                       Daemon
	RRDDir                              string
	Nagios                              Daemon
	NagiosProgram, NagiosPlugins        string
	NagiosPluginsPackage                string
	NagiosVar, NagiosLog, NagiosPidFile string
}

var freeBSDMonitoring = Monitoring{
	Gmond:         Daemon{"gmond", "/usr/local/etc/gmond.conf"},
	Gmetad:        Daemon{"gmetad", "/usr/local/etc/gmetad.conf"},
	RRDDir:        "/var/db/ganglia/rrds",
	Nagios:        Daemon{"nagios", "/usr/local/etc/nagios/nagios.cfg"},
	NagiosProgram: "/usr/local/bin/nagios",
	NagiosPlugins: "/usr/local/libexec/nagios",
	NagiosVar:     "/var/spool/nagios",
	NagiosLog:     "/var/spool/nagios/nagios.log",
	NagiosPidFile: "/var/spool/nagios/nagios.lock",

	NagiosPluginsPackage: "nagios-plugins",
}

var debianMonitoring = Monitoring{
	Gmond:         Daemon{"ganglia-monitor", "/etc/ganglia/gmond.conf"},
	Gmetad:        Daemon{"gmetad", "/etc/ganglia/gmetad.conf"},
	RRDDir:        "/var/lib/ganglia/rrds",
	Nagios:        Daemon{"nagios4", "/etc/nagios4/nagios.cfg"},
	NagiosProgram: "/usr/sbin/nagios4",
	NagiosPlugins: "/usr/lib/nagios/plugins",
	NagiosVar:     "/var/lib/nagios4",
	NagiosLog:     "/var/log/nagios4/nagios.log",
	NagiosPidFile: "/var/run/nagios4/nagios4.pid",

	NagiosPluginsPackage: "monitoring-plugins-basic",
}
