package ntp

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"muster/internal/command"
	"muster/internal/service"
	"muster/racks"
)

//go:embed timezone.sh
var zoneHook []byte

// zoneOf gives the nodes' time zone, or "" if it has no name.
func zoneOf(site *racks.Site) string { return cmp.Or(site.Timezone, machineZone(os.DirFS("/"))) }

func machineZone(root fs.FS) string {
	const localtime = "etc/localtime"
	if _, err := fs.Lstat(root, localtime); errors.Is(err, fs.ErrNotExist) {
		return "UTC"
	}
	target, _ := fs.ReadLink(root, localtime)
	_, linked, _ := strings.Cut(target, "zoneinfo/")
	names := []string{strings.TrimPrefix(linked, "posix/")}
	// Where localtime is a copy, tzsetup or Debian's tzdata has noted of what.
	for _, path := range []string{"var/db/zoneinfo", "etc/timezone"} {
		text, _ := fs.ReadFile(root, path)
		names = append(names, strings.TrimSpace(string(text)))
	}
	for _, name := range names {
		if name != "" && racks.CheckTimezone(name) == nil {
			return name
		}
	}
	return ""
}

func renderZone(site *racks.Site) (service.Service, error) {
	zone := zoneOf(site)
	if zone == "" {
		return service.Service{}, nil
	}
	return service.Service{NodeFiles: []service.File{
		{Path: "/etc/muster/timezone", Data: []byte(zone + "\n")},
		{Path: "/etc/muster/configure.d/timezone.sh", Data: zoneHook},
	}}, nil
}

func checkZone(_ context.Context, site *racks.Site) service.Finding {
	zone := zoneOf(site)
	if zone == "" {
		return service.Warn("the head's /etc/localtime has no name, so nodes keep UTC", "set timezone in "+racks.SettingsFile)
	}
	for _, image := range site.ImagesInUse() {
		if zone != "UTC" && command.Exists(site.State.ImageRoot(image, "usr/share")) && !command.Exists(site.State.ImageRoot(image, "usr/share/zoneinfo/"+zone)) {
			return service.Warn(fmt.Sprintf("the image %s lacks the zone %s, so its nodes keep UTC", image, zone), "build an image that has it in /usr/share/zoneinfo, or set another timezone")
		}
	}
	return service.Pass("nodes are set to %s", zone)
}
