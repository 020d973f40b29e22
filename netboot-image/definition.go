package image

import (
	"context"
	"maps"
	"slices"

	"muster/internal/service"
	"muster/racks"
)

// Definitions declares this directory's services.
var Definitions = []service.Definition{{Name: service.Images, Render: service.FromSite(mountPointService)}}

// mountPointService lets nodes mount what the site asks for on their read-only roots.
func mountPointService(site *racks.Site) (service.Service, error) {
	paths := site.StorageMountPoints()
	for _, mount := range site.Mounts {
		paths = append(paths, mount.Path)
	}
	for _, layout := range append(slices.Collect(maps.Values(site.Layouts)), racks.DefaultLayout) {
		for _, partition := range layout.Partitions {
			if partition.Mount != "swap" {
				paths = append(paths, partition.Mount)
			}
		}
	}
	return service.Service{Sync: func(_ context.Context, dryRun bool, _ func(string)) error {
		if dryRun {
			return nil
		}
		return Store{Dir: site.State.Images()}.MakeMountPoints(paths)
	}}, nil
}
