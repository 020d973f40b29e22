package apply

import (
	"testing"

	"muster/internal/service"
)

func TestOnlyACommentOfOursNeedsNoRestart(t *testing.T) {
	for _, c := range []struct {
		old, updated string
		want         service.Action
	}{
		{service.Banner + "\t# a folder\nport 1\n", service.Banner + "\t# a directory\nport 1\n", service.Nothing},
		{service.Banner + "# a folder\nport 1\n", service.Banner + "# a directory\nport 2\n", service.Restart},
		{service.Banner + "port 1\n", service.Banner + "port 1\n", service.Restart}, // its mode was wrong
		{"#password", "#another", service.Restart},
	} {
		file := service.File{Data: []byte(c.updated), OnChange: service.Restart}
		if got := (change{File: file, old: []byte(c.old)}).action(); got != c.want {
			t.Errorf("from %q to %q: got %d, want %d", c.old, c.updated, got, c.want)
		}
	}
}
