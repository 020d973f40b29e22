package racks

import (
	"bytes"
	"fmt"
	"os"
)

// ServesTime says whether nodes take their time from the head. MUNGE needs clocks that agree.
func (s *Settings) ServesTime() bool {
	if s.Services.NTP == nil {
		return s.Munge
	}
	return *s.Services.NTP
}

// PredatesMunge says whether an sge_execd rc script is that of a package built without MUNGE.
func PredatesMunge(rcScript string) bool {
	text, err := os.ReadFile(rcScript)
	return err == nil && !bytes.Contains(text, []byte("sge_execd_security"))
}

// CheckImageMunge refuses an image whose execd could not join this site's qmaster.
func (s *Site) CheckImageMunge(name string) error {
	if s.Munge && s.Services.Scheduler && PredatesMunge(s.State.ImageRoot(name, "etc/local/rc.d/sge_execd")) {
		return fmt.Errorf("the image %s has a Grid Engine without MUNGE, and %s says munge = true: build an image with today's gridengine and munge packages", name, SettingsFile)
	}
	return nil
}
