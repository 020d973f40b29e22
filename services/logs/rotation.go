package logs

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"muster/internal/platform"
	"muster/internal/service"
	"muster/racks"
)

const cron = "/usr/sbin/cron"

var (
	//go:embed newsyslog.conf.tmpl
	newsyslogConfig string
	//go:embed logrotate.conf.tmpl
	logrotateConfig string
	//go:embed expiry.cron.tmpl
	expiryJobs string
	//go:embed rotation.sh
	rotationHook []byte
)

var skippedByLogrotate = regexp.MustCompile(`(~|,v|\.(bak|disabled|swp|(dpkg|ucf)-[a-z]+))$`)

// rotated says which logs muster rotates on the head. Each is a path, or empty.
// Debian's packages rotate those of ganesha, conserver and MUNGE. Bacula's is in its catalog.
type rotated struct {
	Dnsmasq, Qmaster, Nodes string
	// Nagios and conserver start new files themselves, in these directories, and delete none.
	NagiosArchives, Consoles string
	ReloadLogServer          string
}

func rotatedOf(site *racks.Site) rotated {
	when := func(wanted bool, path string) string {
		if wanted {
			return path
		}
		return ""
	}
	head := site.Platform
	return rotated{
		Dnsmasq:         when(site.Services.Dnsmasq, platform.DnsmasqLog),
		Qmaster:         when(site.Services.Scheduler, platform.QmasterLog),
		Nodes:           when(gathers(site), platform.NodeLogs+"/*.log"),
		NagiosArchives:  when(site.Services.Nagios, filepath.Join(filepath.Dir(head.NagiosLog), "archives")),
		Consoles:        when(site.Power.Consoles && slices.ContainsFunc(site.Nodes, hasConsole), head.ConserverLogs),
		ReloadLogServer: strings.Join(head.Control("reload", head.LogServer.Name), " "),
	}
}

func hasConsole(node *racks.Node) bool { return node.Get("console") != "" || node.Power.BMC != "" }

// rotation writes its files even where their programs are missing, so that they work once those are installed.
func rotation(site *racks.Site) (service.Service, error) {
	head := site.Platform
	if service.IsOff(site.Services.Rotation) {
		return service.Remove(head.LogRotationFile, head.LogExpiryFile), nil
	}
	logs, config := rotatedOf(site), newsyslogConfig
	expiry := service.RenderConfig(expiryJobs, struct {
		rotated
		NodeLogs string
	}{logs, platform.NodeLogs})
	if head.Name != "freebsd" {
		config = logrotateConfig
		taken := rotatedByOthers(head.LogRotationFile)
		for _, path := range []*string{&logs.Dnsmasq, &logs.Qmaster, &logs.Nodes} {
			if taken(*path) {
				*path = ""
			}
		}
	}
	return service.Service{
		Files: []service.File{{Path: head.LogRotationFile, Data: service.RenderConfig(config, logs)}, {Path: head.LogExpiryFile, Data: expiry}},
		Sync: func(context.Context, bool, func(string)) error {
			if site.Services.Rotation == nil {
				return nil
			}
			return checkRotators(site)
		},
		NodeFiles: []service.File{{Path: "/etc/muster/configure.d/rotation.sh", Data: rotationHook}},
	}, nil
}

// rotatedByOthers gives a test for the logs that logrotate's other files name, since it refuses a second entry for one.
func rotatedByOthers(ownFile string) func(path string) bool {
	dir := filepath.Dir(ownFile)
	files, _ := filepath.Glob(dir + "/*")
	var patterns []string
	for _, file := range append(files, filepath.Join(filepath.Dir(dir), "logrotate.conf")) {
		if file == ownFile || skippedByLogrotate.MatchString(file) {
			continue
		}
		text, _ := os.ReadFile(file)
		for line := range strings.Lines(string(text)) {
			if line = strings.TrimLeft(line, " \t\"'"); strings.HasPrefix(line, "/") {
				patterns = append(patterns, strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n\"'{", r) })...)
			}
		}
	}
	return func(path string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			matches, _ := filepath.Match(pattern, path)
			return matches
		})
	}
}

func checkRotators(site *racks.Site) error {
	if err := service.CheckInstalled(site, site.Platform.LogRotator); err != nil {
		return err
	}
	return service.CheckInstalled(site, cron)
}

func checkRotation(_ context.Context, site *racks.Site) service.Finding {
	if err := checkRotators(site); err != nil {
		return service.Warn("the head's logs grow without limit", fmt.Sprintf("%v; or set services.rotation = false", err))
	}
	return service.Pass("%s and cron keep the logs small", filepath.Base(site.Platform.LogRotator))
}
