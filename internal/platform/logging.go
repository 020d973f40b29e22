package platform

// DnsmasqLog is the same on both systems.
const DnsmasqLog = "/var/log/muster-dnsmasq.log"

// Logging is where logs go, and how they are kept small.
type Logging struct {
	// LogRotation is the file, and the line with the log's path as %s, that keeps dnsmasq's log small.
	LogRotationFile, LogRotation string
}

var freeBSDLogging = Logging{
	LogRotationFile: "/usr/local/etc/newsyslog.conf.d/muster.conf",
	LogRotation:     "%s nobody:wheel 640 3 10000 * - /var/run/dnsmasq.pid SIGUSR2\n",
}

var debianLogging = Logging{
	LogRotationFile: "/etc/logrotate.d/muster",
	LogRotation:     "%s {\n\tsize 10M\n\trotate 3\n\tcopytruncate\n\tmissingok\n}\n",
}
