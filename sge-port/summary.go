package sge

import (
	"os"

	"muster/racks"
)

// accountingSummary chooses whether a parallel job that may span nodes gets one accounting record, or one more for each process that it starts.
// Only the second names all its nodes, which `muster job` and Open XDMoD want. But then an execd without our patch
// has fair share charge a slot for each such process, and so one a node for MPI. It waits until every image has the patch.
func accountingSummary(site *racks.Site) string {
	summary := "TRUE"
	for _, image := range site.ImagesInUse() {
		if _, err := os.Stat(site.State.ImageRoot(image, "usr/local/sge/util/execd-charges-slots")); err == nil {
			summary = "FALSE"
		} else if _, err := os.Stat(site.State.ImageRoot(image, "usr/local/sge/bin")); err == nil {
			return "TRUE"
		}
	}
	return summary
}
