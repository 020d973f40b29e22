package sge

import (
	_ "embed"

	"muster/internal/service"
	"muster/racks"
	"muster/sge-port/jail"
)

var (
	//go:embed forget-jobs.rc
	forgetJobs []byte
	//go:embed choose-epilog.sh
	chooseEpilog []byte
	//go:embed keep-failed.sh
	keepFailed []byte
)

// bootIDHook runs at each push too, but /etc is in RAM.
const bootIDHook = `# The sensor reports this, and so the head learns that the node has booted again.
[ -s /etc/muster/boot-id ] || od -An -N8 -tx1 /dev/urandom | tr -d ' ' >/etc/muster/boot-id
`

// ExecdSpool is where each execd has a directory.
const ExecdSpool = "/var/spool/gridengine/execd"

// recoveryFiles are the nodes' part of the automatic steps for lost jobs and black holes.
func recoveryFiles(site *racks.Site) []service.File {
	files := []service.File{{Path: "/etc/muster/configure.d/boot-id.sh", Data: []byte(bootIDHook)}}
	if site.Auto.LostJobs {
		files = append(files, service.File{Path: "/etc/rc.d/muster_forget_jobs", Data: forgetJobs, Mode: 0o755})
	}
	if site.Auto.KeepsFailed() {
		files = append(files,
			service.File{Path: jail.Dir + "/choose-epilog", Data: chooseEpilog},
			service.File{Path: jail.Dir + "/keep-failed", Data: keepFailed, Mode: 0o755})
	}
	return files
}
