package bacula

import (
	"slices"

	"muster/internal/service"
	"muster/internal/state"
	"muster/racks"
)

// HeadJob holds all that a bare head needs in order to read the other jobs. It is always a full backup.
const HeadJob = "head"

// Job is a set of paths that Bacula backs up together.
type Job struct {
	Name          string
	Roots, Except []string
}

// jobsOf lists the site's jobs, in the order in which they run. data only adds to what HeadJob saves.
func jobsOf(site *racks.Site, data []service.Data) []Job {
	at := placesOf(site)
	homes := append([]string{"/home"}, site.Backup.Paths...)
	head := []string{site.Dir, site.State.Dir, site.State.Private}
	for _, kept := range data {
		head = append(head, kept.Dirs...)
	}
	never := []string{at.Work, at.Scratch, site.State.Staging()}
	if site.Backup.Volumes != "" {
		never = append(never, site.Backup.Volumes)
	}
	chosen := slices.Concat(never, site.Backup.Exclude)
	return []Job{
		{"homes", outermost(homes), chosen},
		{"images", []string{site.State.Images()}, chosen},
		{HeadJob, outermost(head), append(never, site.State.Images())},
	}
}

// outermost drops the paths that are inside another, which Bacula would save twice.
func outermost(paths []string) (kept []string) {
	for _, path := range slices.Sorted(slices.Values(paths)) {
		if !inAny(path, kept) {
			kept = append(kept, path)
		}
	}
	return kept
}

func inAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		return state.Within(path, dir)
	})
}

// share gives the parts of path that the job saves.
func (j Job) share(path string) []string {
	if inAny(path, j.Roots) && !inAny(path, j.Except) {
		return []string{path}
	}
	return slices.DeleteFunc(slices.Clone(j.Roots), func(root string) bool { return !inAny(root, []string{path}) })
}
