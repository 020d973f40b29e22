package racks_test

import (
	"strings"
	"testing"

	"muster/racks"
)

func TestTimezoneNames(t *testing.T) {
	for _, name := range []string{"", "UTC", "Etc/GMT+8", "US/Pacific", "America/Argentina/Buenos_Aires"} {
		if err := racks.CheckTimezone(name); err != nil {
			t.Error(err)
		}
	}
	for _, name := range []string{"Local", "localtime", "America", "america/new_york", "PDT", "right/UTC", "UTC\n", "Etc/../UTC", "/etc/passwd", strings.Repeat("A", 1<<20)} {
		if err := racks.CheckTimezone(name); err == nil || len(err.Error()) > 300 {
			t.Errorf("%.30q: %.300v", name, err)
		}
	}
}
