package apply_test

import (
	"testing"

	"muster/lab/labtest"
)

func TestAMissingPackageIsNamedAndItsServiceLeftAlone(t *testing.T) {
	l := labtest.New(t, 0, "[services]", "nfs = false", "scheduler = false")
	const files = "cat /etc/ganglia/gmetad.conf /etc/nagios4/nagios.cfg /etc/nagios4/muster/* | cksum"
	before := l.Sh(t, files)
	l.Sh(t, `mv /usr/sbin/gmetad /usr/sbin/nagios4 /usr/bin/ipmitool /tmp; sed -i 's/^name = .*/name = "renamed"/' /etc/muster/cluster.toml`)
	l.Fails(t, "muster apply", "gmetad is not installed: run `apt-get install gmetad`", "nagios4 is not installed: run `apt-get install nagios4-core`")
	l.Is(t, files, before)
	l.Sh(t, "cat /etc/ganglia/gmond.conf", "renamed")

	l.Sh(t, "mv /tmp/gmetad /tmp/nagios4 /usr/sbin; muster apply; cat /etc/ganglia/gmetad.conf", "renamed")

	l.Sh(t, "muster node add --no-apply 02:00:00:00:09:01 --rack 1; muster node set --no-apply @all bmc=10.5.200.1; echo secret | muster power password --no-apply")
	l.Fails(t, "muster power status @all", "ipmitool is not installed: run `apt-get install ipmitool`")
}
