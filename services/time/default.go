package ntp

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"regexp"

	"muster/internal/command"
	"muster/internal/platform"
	"muster/internal/service"
	"muster/racks"
)

var enablesTimeDaemon = regexp.MustCompile(`(?mi)^[ \t]*(ntpd|ntpdate|chronyd|openntpd|ntimed|ptpd2?)_enable=["']?(yes|true|on|1)\b`)

// servesTime says whether nodes take their time from the head. MUNGE cannot do without clocks that agree.
func servesTime(site *racks.Site) bool {
	if site.Services.NTP != nil {
		return *site.Services.NTP
	}
	return site.Munge || (site.Platform.Name == platform.This().Name && mayServe(os.DirFS("/"), site.Platform))
}

// mayServe says whether the head has an NTP server that is muster's already, or nobody's.
func mayServe(root fs.FS, head platform.Platform) bool {
	if _, err := fs.Stat(root, "usr/sbin/"+head.NTPProgram); err != nil {
		return false
	}
	config, _ := fs.ReadFile(root, head.NTP.Config[1:])
	if bytes.HasPrefix(config, []byte(service.Banner)) || bytes.Contains(config, []byte(service.BlockBegin)) {
		return true
	} else if head.Name != "freebsd" { // Debian starts a daemon as it installs it
		return false
	}
	for _, pattern := range []string{"etc/rc.conf", "etc/rc.conf.local", "etc/rc.conf.d/*", "usr/local/etc/rc.conf.d/*"} {
		paths, _ := fs.Glob(root, pattern)
		for _, path := range paths {
			if text, _ := fs.ReadFile(root, path); enablesTimeDaemon.Match(text) {
				return false
			}
		}
	}
	return true
}

func checkServed(_ context.Context, site *racks.Site) service.Finding {
	if servesTime(site) {
		return service.Pass("nodes take their time from the head")
	}
	const fix = "set services.ntp = true, or false if the clocks are kept in another way"
	if err := command.CheckProgram(site.Platform.NTPProgram); err != nil {
		return service.Warn("nothing keeps the nodes' clocks right", err.Error()+"; then "+fix)
	}
	return service.Warn("nothing keeps the nodes' clocks right: muster does not change the head's own time daemon unasked", fix)
}
