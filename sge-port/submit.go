package sge

import (
	"fmt"
	"path/filepath"
	"time"

	"muster/internal/service"
	"muster/racks"
)

// Resources that verify-job.sh requests for a job.
const (
	// longSlots belong to the whole cluster. Each slot of a job takes one, unless the job is short.
	longSlots = "long_slots"
	// bookedMemory stands for mem_free, and for h_vmem, which cannot itself be a consumable:
	// its default would be the limit of a job that asks for none, and execd kills at a limit of 0.
	bookedMemory = "booked_memory"
)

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
	clients, script := filepath.Join(site.Platform.SGECommon, "verify-job"), jobVerifier(site, site.LockedUsers(time.Now()))
	return []service.File{
		{Path: clients, Mode: 0o755, Data: script},
		{Path: qmasterVerifier(site), Mode: 0o755, Data: script},
		{Path: requestFile(site), Data: defaultRequest(site, clients), Share: service.FirstBlock},
	}
}

func requestFile(site *racks.Site) string {
	return filepath.Join(site.Platform.SGECommon, "sge_request")
}

func defaultRequest(site *racks.Site, verifier string) []byte {
	// Only a job that asks for a reservation gets one.
	request := fmt.Appendf(nil, "-R y\n-jsv %s\n", verifier)
	if memory := site.Scheduler.DefaultMemory; memory != "" {
		request = fmt.Appendf(request, "-l h_vmem=%s\n", memory)
	}
	return request
}
