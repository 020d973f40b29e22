package apply

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"muster/internal/service"
	"muster/internal/state"
	"muster/racks"
	"muster/services"
)

// modes repairs what an earlier muster made under its caller's umask, and keeps the secrets private.
// The files of services need no repair: a wrong mode is a change like any other.
func modes(site *racks.Site, wanted services.Plan) services.Step {
	return services.Step{Name: "modes", Service: service.Service{Sync: func(_ context.Context, dryRun bool, report func(string)) error {
		var faults []error
		all := wantedModes(site, wanted)
		for _, path := range racks.SortedKeys(all) {
			info, err := os.Stat(path)
			// A file or directory of an overlay's may be about to become the other; see obstacle.
			if errors.Is(err, syscall.ENOTDIR) || (err == nil && !info.IsDir() && state.Within(path, site.State.NodeConf())) {
				continue
			}
			if err == nil && info.Mode().Perm() != all[path] {
				report(fmt.Sprintf("give %s mode %04o", path, all[path]))
				if !dryRun {
					err = os.Chmod(path, all[path]|info.Mode()&(fs.ModeSetgid|fs.ModeSticky))
				}
			}
			if !errors.Is(err, fs.ErrNotExist) {
				faults = append(faults, err)
			}
		}
		return errors.Join(faults...)
	}}}
}

func wantedModes(site *racks.Site, wanted services.Plan) map[string]fs.FileMode {
	all := map[string]fs.FileMode{}
	// Outside the state directory, only a directory with muster's name is sure to be muster's.
	isOurs := func(dir string) bool {
		return site.State.Contains(dir) || (!state.Within(site.State.Dir, dir) && !state.Within(site.State.Private, dir) && strings.Contains(dir+"/", "/muster/"))
	}
	for _, each := range wanted.Steps {
		for _, file := range each.Files {
			for dir := filepath.Dir(file.Path); all[dir] == 0 && isOurs(dir); dir = filepath.Dir(dir) {
				all[dir] = 0o755
			}
		}
	}
	if site.Services.Nagios {
		all[filepath.Join(filepath.Dir(site.Platform.Nagios.Config), "local")] = 0o755
	}
	for _, dir := range site.State.PublicDirs() {
		all[dir] = 0o755
	}
	images, _ := os.ReadDir(site.State.Images()) // there may be none
	for _, image := range images {
		if image.IsDir() && !strings.HasPrefix(image.Name(), ".") {
			for _, name := range []string{"inventory", "mountpoints", "record.json"} {
				all[site.State.Images(image.Name(), name)] = 0o644
			}
		}
	}
	for dir := range all {
		if state.Within(dir, site.State.Secrets()) {
			all[dir] = 0o700
		}
	}
	all[site.State.BMCPasswords()], all[site.State.SecretStore()] = 0o700, 0o600
	all[site.State.Undo()] = 0o700
	return all
}
