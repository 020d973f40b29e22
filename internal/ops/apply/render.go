package apply

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"muster/internal/ops/guard"
	"muster/internal/platform"
	"muster/internal/service"
	"muster/internal/state"
	"muster/racks"
)

// Render writes every generated file under dir, at the path that it has on a head
// of the given system (the site's own if empty). Of a shared file it writes muster's block.
// It touches no service, but keeps the keys that it makes, so that apply uses the same.
func Render(site *racks.Site, system, dir string) (count int, err error) {
	target := *site
	if system != "" {
		var known bool
		if target.Platform, known = platform.ByName[system]; !known {
			return 0, fmt.Errorf("the system %q is neither freebsd nor debian", system)
		}
	}
	if state.SameFile(dir+"/", "/") {
		return 0, fmt.Errorf("rendering into / would overwrite this machine's settings: use `muster apply`")
	}
	unlock, err := lockState(site)
	if err != nil {
		return 0, err
	}
	defer unlock()
	if err := target.OpenState(); err != nil {
		return 0, err
	}
	wanted, keys, err := render(site, &target)
	if err := cmp.Or(err, Failures(wanted.Unrendered).orNil(), guard.CheckSecrets(site)); err != nil {
		return 0, err
	}
	if err := keys.Save(); err != nil {
		return 0, err
	}
	for _, rendered := range wanted.Steps {
		if rendered.Owns != "" { // an earlier render may have left files of removed nodes
			if err := os.RemoveAll(filepath.Join(dir, rendered.Owns)); err != nil {
				return count, err
			}
		}
		for _, file := range rendered.Files {
			file.Path = filepath.Join(dir, file.Path)
			if err := writePlain(file); err != nil {
				return count, err
			}
			count++
		}
	}
	return count, nil
}

// writePlain writes a copy that no daemon is reading, so it need not be atomic.
func writePlain(file service.File) error {
	if err := os.MkdirAll(filepath.Dir(file.Path), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(file.Path, file.Data, file.Perm()); err != nil {
		return err
	}
	return os.Chmod(file.Path, file.Perm())
}
