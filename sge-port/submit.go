package sge

import (
	_ "embed"
	"fmt"
	"path/filepath"

	"muster/internal/service"
	"muster/racks"
)

// Resources that verify-job.sh requests for a job.
const (
	// longSlots belong to the whole cluster. Each slot of a job takes one, unless the job is short.
	longSlots = "long_slots"
	// bookedMemory stands for h_vmem, which cannot itself be a consumable:
	// its default would be the limit of a job that asks for none, and execd kills at a limit of 0.
	bookedMemory = "booked_memory"
)

//go:embed verify-job.sh
var verifyScript string

func totalSlots(site *racks.Site) (total int) {
	for _, node := range site.Nodes {
		if node.RunsJobs() {
			total += node.Slots()
		}
	}
	return total
}

// shortSlots is how many slots long jobs must leave free.
func shortSlots(site *racks.Site) int { return totalSlots(site) * site.Scheduler.ShortPercent / 100 }

// longLimit is how many slots long jobs may hold between them, or 0 if they may hold all.
func longLimit(site *racks.Site) int {
	if kept := shortSlots(site); kept > 0 {
		return totalSlots(site) - kept
	}
	return 0
}

// submitFiles are what qsub, qrsh and qmaster read when a job is submitted.
func submitFiles(site *racks.Site) []service.File {
	verifier := service.File{Path: filepath.Join(site.Platform.SGECommon, "verify-job"), Mode: 0o755, Data: jobVerifier(site)}
	return []service.File{verifier, arrayVerifier(site), {Path: requestFile(site), Data: defaultRequest(site, verifier.Path), Share: service.FirstBlock}}
}

func requestFile(site *racks.Site) string {
	return filepath.Join(site.Platform.SGECommon, "sge_request")
}

func jobVerifier(site *racks.Site) []byte {
	return fmt.Appendf(nil, "#!/bin/sh\n%sshort_seconds=%d long_limit=%d\n%s", service.Banner, site.Scheduler.ShortMinutes*60, longLimit(site), verifyScript)
}

func defaultRequest(site *racks.Site, verifier string) []byte {
	// Only a job that asks for a reservation gets one.
	request := fmt.Appendf(nil, "-R y\n-jsv %s\n", verifier)
	if memory := site.Scheduler.DefaultMemory; memory != "" {
		request = fmt.Appendf(request, "-l h_vmem=%s\n", memory)
	}
	return request
}
