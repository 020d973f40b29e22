// Package diskprep holds the partitioner that nodes run while they boot, and
// turns a site's layout into the partitioner's settings.
package diskprep

import (
	"embed"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"muster/racks"
)

//go:embed install.sh boot libexec rc.d
var files embed.FS

// Files holds install.sh and all that it installs. Copy the whole tree
// somewhere and run "sh install.sh IMAGE_ROOT", on Linux or FreeBSD.
var Files fs.FS = files

// Settings returns the rc.conf variables, unquoted, that give a node the
// layout. The layout must have passed Validate.
func Settings(name string, layout racks.Layout) map[string]string {
	partitions := make([]string, len(layout.Partitions))
	for i, partition := range layout.Partitions {
		extent, _ := partition.Extent() // Validate has reported any error
		share := strconv.Itoa(extent.Percent)
		if extent.Rest {
			share = "rest"
		}
		partitions[i] = fmt.Sprintf("%s:%s:%d:%d", partition.Mount, share, extent.MinMiB, extent.MaxMiB)
	}
	return map[string]string{
		"diskprep_layout":     name,
		"diskprep_version":    strconv.Itoa(layout.Version),
		"diskprep_partitions": strings.Join(partitions, " "),
	}
}
