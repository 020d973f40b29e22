package platform

import "strings"

// Package is one of the system's packages, with what muster uses of it.
type Package struct {
	Name     string
	Daemons  []string // by their names under the init system
	Programs []string // the first is there whenever the package is
}

func pkg(name, daemons, programs string) Package {
	return Package{name, strings.Fields(daemons), strings.Fields(programs)}
}

const sgeCommands = "qconf qstat qhost qmod qsub qdel qacct qping qalter"

// FreeBSD's base system is left out, since it is always there.
var packages = map[string][]Package{
	"freebsd": {
		pkg("dnsmasq", "dnsmasq", "dnsmasq"),
		pkg("gridengine", "sge_qmaster", sgeCommands),
		pkg("munge", "munged", "munged munge unmunge"),
		pkg("ganglia-monitor-core", "gmond gmetad", "gmond gmetad"),
		pkg("rrdtool", "", "rrdtool"),
		pkg("nagios4", "nagios", "nagios"),
		pkg("bacula15-client", "bacula_fd bacula-fd", "bacula-fd bconsole"),
		pkg("bacula15-server", "bacula_dir bacula_sd bacula-dir bacula-sd", "bacula-dir bacula-sd bls bextract"),
		pkg("sqlite3", "", "sqlite3"),
		pkg("conserver-com", "conserver", "conserver console"),
		pkg("ipmitool", "", "ipmitool"),
		pkg("powerman", "", "powermand"),
	},
	"debian": {
		pkg("dnsmasq", "dnsmasq", "dnsmasq"),
		pkg("rpcbind", "rpcbind", "rpcbind rpcinfo"),
		pkg("nfs-ganesha", "nfs-ganesha-lock", "rpc.statd"),
		pkg("nfs-ganesha-vfs", "nfs-ganesha", "ganesha.nfsd"),
		pkg("gridengine-master", "gridengine-master", "sge_qmaster"),
		pkg("gridengine-client", "", sgeCommands),
		pkg("munge", "munge", "munged munge unmunge"),
		pkg("chrony", "chrony", "chronyd"),
		pkg("ganglia-monitor", "ganglia-monitor", "gmond"),
		pkg("gmetad", "gmetad", "gmetad"),
		pkg("rrdtool", "", "rrdtool"),
		pkg("nagios4-core", "nagios4", "nagios4"),
		pkg("bacula-director", "bacula-director", "bacula-dir"),
		pkg("bacula-sd", "bacula-sd", "bacula-sd bls bextract"),
		pkg("bacula-fd", "bacula-fd", "bacula-fd"),
		pkg("bacula-console", "", "bconsole"),
		pkg("sqlite3", "", "sqlite3"),
		pkg("conserver-server", "conserver-server", "conserver"),
		pkg("conserver-client", "", "console"),
		pkg("ipmitool", "", "ipmitool"),
		pkg("powerman", "", "powermand"),
		pkg("libarchive-tools", "", "bsdtar bsdcat"),
		pkg("rsyslog", "rsyslog", "rsyslogd"),
		pkg("logrotate", "", "logrotate"),
		pkg("cron", "", "cron"),
		pkg("bsd-mailx", "", "mail"),
		pkg("exim4-daemon-light", "exim4", "exim4"),
	},
}

var installCommands = map[string]string{"freebsd": "pkg install", "debian": "apt-get install"}

// Packages lists those that muster may need.
func (p Platform) Packages() []Package { return packages[p.Name] }

// Install gives the command that installs a package.
func (p Platform) Install(name string) string { return installCommands[p.Name] + " " + name }
