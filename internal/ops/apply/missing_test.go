package apply_test

import (
	"testing"

	"muster/lab/labtest"
)

func TestAMissingPackageIsNamedAndItsServiceLeftAlone(t *testing.T) {
	l := labtest.New(t, 0, "[services]", "nfs = false", "scheduler = false").EitherHead(t)
	l.Sh(t, "muster node add --no-apply 02:00:00:00:09:01 --rack 1; muster node set --no-apply @all bmc=10.5.200.1; echo secret | muster power password --no-apply")
	checkMissingPackages(t, l, "/usr/sbin/gmetad /usr/sbin/nagios4 /usr/bin/ipmitool",
		"gmetad is not installed: run `apt-get install gmetad`", "nagios4 is not installed: run `apt-get install nagios4-core`")
}

// checkMissingPackages takes away files of gmetad, Nagios and ipmitool, and renames the site.
func checkMissingPackages(t *testing.T, l *labtest.Lab, files string, advice ...string) {
	head := l.HeadPlatform()
	settings := "cat " + head.Gmetad.Config + " $nagios/nagios.cfg $nagios/muster/* | cksum"
	putBack := "for file in " + files + "; do [ -e $file ] || mv $file.away $file; done"
	t.Cleanup(func() { l.Sh(t, putBack) })
	before := l.Sh(t, "for file in "+files+`; do mv $file $file.away; done; edit 's/^name = "lab"/name = "renamed"/' $site/cluster.toml; `+settings)
	l.Fails(t, "muster apply", advice...)
	l.Is(t, settings, before)
	l.Sh(t, "cat "+head.Gmond.Config, "renamed")
	l.Fails(t, "muster power status @all", "ipmitool is not installed: run `"+head.Install("ipmitool")+"`")

	l.Sh(t, putBack+"; muster apply; grep -q renamed "+head.Gmetad.Config)
}
