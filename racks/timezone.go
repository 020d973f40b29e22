package racks

import (
	"fmt"
	"regexp"
	"time"
	_ "time/tzdata" // a site must load on a machine that has no zones
)

// zoneName leaves out what else lies among the zones, such as localtime, right/UTC and zone.tab.
var zoneName = regexp.MustCompile(`^[A-Z][A-Za-z0-9_+-]{0,31}(/[A-Z][A-Za-z0-9_+-]{0,31}){0,2}$`)

// CheckTimezone accepts a name from the tz database, or none.
func CheckTimezone(name string) error {
	if name == "" {
		return nil
	}
	if zoneName.MatchString(name) && name != "Local" {
		if _, err := time.LoadLocation(name); err == nil {
			return nil
		}
	}
	return fmt.Errorf(`timezone %.100q is not in the tz database; give a name from /usr/share/zoneinfo, such as "America/Los_Angeles" or "UTC"`, name)
}
