package racks

import (
	"strings"
	"testing"
)

// layoutOf reads partitions written as MOUNT,SIZE[,MIN[,MAX]] with "; " between them.
func layoutOf(text string) Layout {
	layout := Layout{Version: 1}
	for _, partition := range strings.Split(text, "; ") {
		f := strings.Split(partition+",,", ",")
		layout.Partitions = append(layout.Partitions, Partition{Mount: f[0], Size: f[1], Min: f[2], Max: f[3]})
	}
	return layout
}

func TestGoodLayoutsPass(t *testing.T) {
	for _, layout := range []Layout{
		DefaultLayout,
		layoutOf("/localscratch,rest; swap,4 GiB; /var,512m; /var/log,1%,1G,1T"),
		layoutOf("/var,50%; /tmp,50%"),
	} {
		if err := layout.Validate(); err != nil {
			t.Errorf("%v: %v", layout, err)
		}
	}
}

func TestBadLayoutsNameTheCause(t *testing.T) {
	refused := func(layout Layout, want string) {
		t.Helper()
		if err := layout.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v; want %q", layout, err, want)
		}
	}
	refused(Layout{Partitions: DefaultLayout.Partitions}, "version is 0")
	refused(Layout{Version: 10000, Partitions: DefaultLayout.Partitions}, "from 1 to 9999")
	refused(Layout{Version: 1}, "has 0 partitions")
	refused(Layout{Version: 1, Partitions: make([]Partition, 17)}, "has 17 partitions")
	for text, want := range map[string]string{
		"/var,4096":                  `partition 1 ("/var"): size "4096" must be 16M or more`,
		"/var,1M":                    "16M or more",
		"/var,99999999999999999999T": "written like",
		"/var,0%":                    "from 1% to 100%",
		"/var,12.5%":                 "whole number",
		"/var,1G,1G":                 "takes no min or max",
		"/var,5%,2G,1G":              "max 1G is less than min 2G",
		"/var,rest,big":              `min "big"`,
		"/var,rest; /tmp,rest":       "only one partition",
		"/var,60%; /tmp,41%":         "101%",
		"/var,100%; swap,1G":         "leave no space",
		"swap,1G; swap,1G":           "listed twice",
		"/var/log,1G; /var,1G":       "must come before /var/log",
		"/usr/local,1G":              "/usr belongs to the image",
		"/,1G":                       "mount must be",
		"var,1G":                     "mount must be",
		"/a/../etc,1G":               "mount must be",
		"/my data,1G":                "mount must be",
	} {
		refused(layoutOf(text), want)
	}
}
