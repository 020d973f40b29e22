package apply_test

import (
	"testing"

	"muster/lab/labtest"
)

func TestLongMissingPackages(t *testing.T) {
	l := labtest.FreeBSDHead(t).EitherHead(t)
	l.KeepSite(t)
	checkMissingPackages(t, l, "/usr/local/etc/rc.d/gmetad /usr/local/sbin/gmetad /usr/local/etc/rc.d/nagios /usr/local/bin/nagios /usr/local/bin/ipmitool",
		"gmetad is not installed: run `pkg install ganglia-monitor-core`", "nagios is not installed: run `pkg install nagios4`")
}
