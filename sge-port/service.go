// Package sge keeps Grid Engine's hosts, queue and parallel environments in step with the site.
package sge

import (
	"context"
	_ "embed"
	"io/fs"
	"path"
	"slices"

	"muster/internal/command"
	"muster/internal/service"
	"muster/racks"
	"muster/sge-port/jail"
)

// ExecdPort is where a node's execd listens.
const ExecdPort = 6445

var (
	//go:embed make-cell.sh
	makeCell string
	//go:embed execd.sh
	execdScript []byte
	//go:embed update-execd.sh
	updateExecd []byte
)

// render is the head's qmaster, and each node's execd.
func render(site *racks.Site) (service.Service, error) {
	nodeFiles := []service.File{
		{Path: "/etc/muster/execd", Data: execdScript, Mode: 0o755},
		{Path: "/etc/muster/security-mode", Data: []byte(securityMode(site) + "\n")},
		{Path: "/etc/muster/configure.d/update-execd.sh", Data: updateExecd},
	}
	err := fs.WalkDir(jail.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(jail.Files, name)
		nodeFiles = append(nodeFiles, service.File{Path: path.Join(jail.Dir, name), Data: data, Mode: jail.FileMode})
		return err
	})
	platform := site.Platform
	return service.Service{
		// qconf keeps the real thing; this is for reading, and for comparing two renders.
		Files: append(slices.Concat(submitFiles(site), securityFiles(site), headNoticeFiles(site)), service.File{
			Path: site.State.SchedulerDescription(), Data: describe(site),
			NeedsRestart: func(old, updated []byte) bool {
				// Before the first apply, Debian's package may have started a qmaster on a cell of its own.
				return saysMunge(old) != saysMunge(updated) || (len(old) == 0 && platform.SGETools != "")
			},
		}),
		Prepare: func(ctx context.Context) error {
			if platform.SGETools != "" {
				if _, err := command.Run(ctx, "sh", "-c", makeCell, "make-cell", platform.SGERoot, platform.SGETools, platform.SGEDefaults, site.Head.Name); err != nil {
					return err
				}
			}
			return setSecurityMode(ctx, site)
		},
		Daemons: []string{platform.Qmaster.Name},
		Unit:    platform.QmasterUnit,
		Alive:   CellOf(site).alive,
		Sync: func(ctx context.Context, dryRun bool, report func(string)) error {
			return sync(ctx, site, dryRun, report)
		},
		NodeFiles:    slices.Concat(nodeFiles, starterFiles(), recoveryFiles(site)),
		ProfileFiles: func(profile *racks.Profile) []service.File { return loginFiles(site, profile) },
		NodeSettings: func(profile *racks.Profile) map[string]string {
			enable := "NO"
			if profile.Role == racks.Compute {
				enable = "YES"
			}
			return map[string]string{"sge_execd_enable": enable, "sge_execd_qmaster": site.Head.Name, "sge_execd_security": securityMode(site)}
		},
		Monitors: monitors(site),
	}, err
}
