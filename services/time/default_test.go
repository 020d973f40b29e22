package ntp

import (
	"io/fs"
	"testing"
	"testing/fstest"

	"muster/internal/platform"
	"muster/internal/service"
)

func tree(files ...string) fstest.MapFS {
	root := fstest.MapFS{}
	for i := 0; i < len(files); i += 2 {
		root[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	return root
}

func TestTheAdminsTimeDaemonIsLeftAlone(t *testing.T) {
	const ntpd, chronyd = "usr/sbin/ntpd", "usr/sbin/chronyd"
	for _, c := range []struct {
		name, system string
		root         fs.FS
		want         bool
	}{
		{"a new head", "freebsd", tree(ntpd, "", "etc/rc.conf", "#ntpd_enable=YES\nntpdate_enable=\"NO\"\n"), true},
		{"no ntpd", "freebsd", tree(), false},
		{"the admin's ntpd", "freebsd", tree(ntpd, "", "etc/rc.conf", "a=b\nntpd_enable=\"YES\"\n"), false},
		{"the admin's chrony", "freebsd", tree(ntpd, "", "usr/local/etc/rc.conf.d/chronyd", "chronyd_enable=yes\n"), false},
		{"muster's ntpd", "freebsd", tree(ntpd, "", "etc/rc.conf", "ntpd_enable=YES\n", "etc/ntp.conf", "pool a\n"+service.BlockBegin), true},
		{"the admin's chrony", "debian", tree(chronyd, ""), false},
		{"muster's chrony", "debian", tree(chronyd, "", "etc/chrony/conf.d/muster.conf", service.Banner), true},
		{"chrony removed", "debian", tree("etc/chrony/conf.d/muster.conf", service.Banner), false},
	} {
		if got := mayServe(c.root, platform.ByName[c.system]); got != c.want {
			t.Errorf("%s on %s: %t, want %t", c.name, c.system, got, c.want)
		}
	}
}

func TestTheHeadsZone(t *testing.T) {
	link := func(target string) fs.FS {
		root := tree("etc/timezone", "Europe/Rome\n")
		root["etc/localtime"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
		return root
	}
	for want, root := range map[string]fs.FS{
		"UTC":                    tree("var/db/zoneinfo", "Asia/Tokyo\n"),
		"Asia/Tokyo":             tree("etc/localtime", "TZif", "var/db/zoneinfo", "Asia/Tokyo\n"),
		"America/Indiana/Knox":   link("../usr/share/zoneinfo/America/Indiana/Knox"),
		"America/Port-au-Prince": link("/usr/share/zoneinfo/posix/America/Port-au-Prince"),
		"Europe/Rome":            link("/somewhere/else"),
		"":                       tree("etc/localtime", "TZif", "etc/timezone", "$(reboot)\n"),
	} {
		if got := machineZone(root); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
