package racks

import (
	"fmt"
	"time"
)

// Backup is the [backup] table. It names either a directory for volumes or a tape changer.
type Backup struct {
	Volumes       string   `toml:"volumes"`
	Changer       string   `toml:"changer"`
	Drive         string   `toml:"drive"`
	ChangerScript string   `toml:"changer_script"` // Bacula's mtx-changer if empty
	Paths         []string `toml:"paths"`          // saved with the homes
	Exclude       []string `toml:"exclude"`
	At            string   `toml:"at"`
	KeepDays      int      `toml:"keep_days"`
	StaleHours    int      `toml:"stale_hours"`
}

// Wanted says whether the site has backups.
func (b Backup) Wanted() bool { return b.Volumes != "" || b.Changer != "" }

var defaultBackup = Backup{At: "01:05", KeepDays: 90, StaleHours: 36}

// minKeepDays outlasts the month between full backups, on which every later one depends.
const minKeepDays = 40

func (b Backup) check() error {
	paths := map[string][]string{"paths": b.Paths, "exclude": b.Exclude}
	for key, path := range map[string]string{"volumes": b.Volumes, "changer": b.Changer, "drive": b.Drive, "changer_script": b.ChangerScript} {
		if path != "" {
			paths[key] = []string{path}
		}
	}
	for _, key := range SortedKeys(paths) {
		for _, path := range paths[key] {
			if err := CheckPath("backup."+key, path); err != nil {
				return err
			}
		}
	}
	_, clockErr := time.Parse("15:04", b.At)
	switch {
	case b.Volumes != "" && b.Changer != "":
		return fmt.Errorf("[backup] takes volumes or changer, not both")
	case (b.Changer == "") != (b.Drive == ""):
		return fmt.Errorf("backup.changer and backup.drive go together")
	case !b.Wanted() && len(paths["paths"]) > 0:
		return fmt.Errorf("[backup] has paths, but neither volumes nor changer to save them on")
	case clockErr != nil:
		return fmt.Errorf("backup.at %q is not a time of day such as 01:05", b.At)
	case b.KeepDays < minKeepDays || b.KeepDays > 36500:
		return fmt.Errorf("backup.keep_days %d is not from %d to 36500: a full backup must outlast its month", b.KeepDays, minKeepDays)
	case b.StaleHours < 1 || b.StaleHours > 8760:
		return fmt.Errorf("backup.stale_hours %d is not from 1 to 8760", b.StaleHours)
	}
	return nil
}
