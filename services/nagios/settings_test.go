package nagios

import (
	"fmt"
	"strings"
	"testing"

	"muster/racks"
)

// With a longer horizon, a node that is being checked as its rack goes down may never be checked again.
func TestHostResultsAreCachedNoLongerThanTheShortestInterval(t *testing.T) {
	for seconds, want := range map[int]int{1: 1, 3: 3, 15: 15, 60: 15} {
		site := &racks.Site{}
		site.Nagios.CheckSeconds, site.Platform.Nagios.Config = seconds, "/etc/nagios.cfg"
		var config string
		for _, file := range render(site, nil).Files {
			if file.Path == site.Platform.Nagios.Config {
				config = string(file.Data)
			}
		}
		if line := fmt.Sprintf("\ncached_host_check_horizon=%d\n", want); !strings.Contains(config, line) {
			t.Errorf("check_seconds = %d does not give %q:\n%s", seconds, line, config)
		}
	}
}
