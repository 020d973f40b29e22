package service

import (
	"bytes"
	"fmt"
	"os"

	"muster/racks"
)

// CheckImage refuses an image that the store does not hold.
func CheckImage(site *racks.Site, name string) error {
	if err := racks.CheckLabel("an image", name); err != nil {
		return err
	}
	if _, err := os.Stat(site.State.ImageRoot(name)); err != nil {
		return fmt.Errorf("no such image: %s; `muster image list` shows what there is", name)
	}
	if err := CheckDrivers(site, name, site.NodesBooting(name)); err != nil {
		return err
	}
	return CheckImageMunge(site, name)
}

// PredatesMunge says whether an sge_execd rc script is that of a package built without MUNGE.
func PredatesMunge(rcScript string) bool {
	text, err := os.ReadFile(rcScript)
	return err == nil && !bytes.Contains(text, []byte("sge_execd_security"))
}

// CheckImageMunge refuses an image whose execd could not join this site's qmaster.
func CheckImageMunge(site *racks.Site, name string) error {
	if site.Munge && site.Services.Scheduler && PredatesMunge(site.State.ImageRoot(name, "etc/local/rc.d/sge_execd")) {
		return fmt.Errorf("the image %s has a Grid Engine without MUNGE, and %s says munge = true: build an image with the current gridengine and munge packages", name, racks.SettingsFile)
	}
	return nil
}
