package accounts

import (
	"fmt"
	"os"

	"muster/internal/command"
	"muster/internal/service"
	"muster/racks"
)

// maxProjects is how many projects' groups NFS carries: FreeBSD keeps 16 groups in all,
// of which the user's own can take two, and Grid Engine's for the job takes one.
const maxProjects = 13

// Warnings names the settings of users and projects that will not work as written.
func Warnings(site *racks.Site) (warnings []string) {
	var crowded []string
	memberships := site.Memberships()
	for _, name := range racks.SortedKeys(memberships) {
		if len(memberships[name]) > maxProjects {
			crowded = append(crowded, name)
		}
	}
	if crowded != nil {
		warnings = append(warnings, fmt.Sprintf("in more than %d projects, so NFS may deny them the files of those with the highest gids: %s", maxProjects, abridge(crowded)))
	}
	if err := service.CheckInstalled(site, cron); err != nil && hasExpiry(site) {
		warnings = append(warnings, fmt.Sprintf("on the head, an account is locked only by the first apply after it expires: %v", err))
	}
	return append(warnings, missingShells(site)...)
}

func missingShells(site *racks.Site) (warnings []string) {
	byShell := map[string][]string{}
	for _, name := range racks.SortedKeys(site.Users) {
		if shell := site.Users[name].Shell; shell != "" {
			byShell[shell] = append(byShell[shell], name)
		}
	}
	check := func(place string, exists func(string) bool) {
		for _, shell := range racks.SortedKeys(byShell) {
			if standIn, found := findShell(shell, exists); !found {
				warnings = append(warnings, fmt.Sprintf("%s has no %s, so the shell there is %s for %s", place, shell, standIn, abridge(byShell[shell])))
			}
		}
	}
	if len(byShell) == 0 {
		return nil
	} else if site.Access.HeadShell {
		check("the head", command.Exists)
	}
	for _, image := range site.ImagesInUse() {
		check("the image "+image, func(path string) bool {
			_, err := os.Lstat(site.State.ImageRoot(image, path)) // a link would lead out of the image
			return err == nil
		})
	}
	return warnings
}

func abridge(names []string) string { return racks.Abridge(names, 10) }
