package sge

import (
	"cmp"
	"fmt"

	"muster/internal/service"
	"muster/racks"
	"muster/sge-port/jail"
)

// The values that muster gives the scheduler. Each is set once, and again when
// the site changes it, so what the admin tunes with qconf stays tuned.

// The daemons are root, acting as sgeadmin. dma gives up silently on that mixture, so the mailer is run as sgeadmin alone.
const (
	defaultMailer    = "/usr/bin/mail"
	mailerAsSGEAdmin = "sgeadmin@" + defaultMailer
)

func clusterPolicy(*racks.Site) object {
	return object{
		{"execd_spool_dir", ExecdSpool},
		{"load_report_time", "00:00:15"},
		// Only at this level does qmaster log who deleted a job.
		{"loglevel", "log_info"},
		{"max_unheard", "00:01:00"},
		{"reporting_params", "accounting=true reporting=false flush_time=00:00:15 accounting_flush_time=00:00:00 joblog=false sharelog=00:00:00"},
		// Each running job takes a group id of its node, so this bounds the slots of one node.
		{"gid_range", "61000-65000"},
		{jail.Setting, jail.Command},
		{"load_sensor", service.HealthSensor},
		{"mailer", mailerAsSGEAdmin},
	}
}

func schedulerPolicy(*racks.Site) object {
	return object{
		{"schedule_interval", "0:0:5"},
		{"flush_submit_sec", "1"},
		{"flush_finish_sec", "1"},
		{"schedd_job_info", "true"},
		// A job's place in line: first its -p, then its owner's share, and last its width and age.
		{"weight_tickets_share", "1000000"},
		{"weight_priority", "100"},
		{"weight_ticket", "1"},
		{"weight_urgency", "0.01"},
		{"max_reservation", "32"},
		// Were it INFINITY, one job with no h_rt would count as ending in time for a reservation behind another.
		{"default_duration", "8760:00:00"},
	}
}

// chargeSlots, in execd_params, has fair share count a job's slots times its run time as its CPU time. qacct still has the real one.
const chargeSlots = "SHARETREE_RESERVED_USAGE"

// complexPolicy gives lines of qconf -sc: shortcut, type, relation, requestable, consumable, default and urgency.
func complexPolicy(*racks.Site) object {
	return object{
		{bookedMemory, bookedMemory + " MEMORY <= YES YES 0 0"},
		{longSlots, longSlots + " INT <= YES YES 1 0"},
		{"muster_boot", "muster_boot STRING == NO NO NONE 0"},
		{"muster_faults", "muster_faults INT >= NO NO 0 0"},
		{"muster_health", "muster_health STRING == NO NO NONE 0"},
		{"muster_image", "muster_image STRING == YES NO NONE 0"},
		{"muster_memory", "muster_memory INT <= NO NO 0 0"},
	}
}

// clusterTotals are the resources of the cluster as a whole. Memory is bounded by memoryQuota,
// but once reservations are on, a consumable with no total anywhere is an "unknown resource".
func clusterTotals(site *racks.Site) string {
	return fmt.Sprintf("%s=%d,%s=99999999G", longSlots, cmp.Or(longLimit(site), 9999999), bookedMemory)
}

// memoryQuota books jobs against the memory that each node reports, so the site need not list it.
const memoryQuota = `{
name muster_memory
description "Jobs on a node may not ask for more memory than it has"
enabled TRUE
limit hosts {*} to booked_memory=$mem_total
}
`

func queuePolicy(*racks.Site) object {
	return object{
		{"shell", "/bin/sh"},
		{"shell_start_mode", "unix_behavior"},
		// Slots bound the work. A threshold on load would shut a node just when it is fully used.
		{"load_thresholds", "muster_faults=1"},
	}
}

// environments are tightly integrated: the scheduler starts, accounts for and kills every rank.
// boundRanges lowers their slots.
func environments(site *racks.Site) map[string]object {
	environment := func(allocation, summary string) object {
		return object{
			{"slots", unboundedSlots}, {"allocation_rule", allocation}, {"control_slaves", "TRUE"},
			{"job_is_first_task", "FALSE"}, {"start_proc_args", "NONE"}, {"stop_proc_args", "NONE"},
			{"accounting_summary", summary},
		}
	}
	spread := environment("$fill_up", accountingSummary(site))
	return map[string]object{"mpi": spread, "pvm": spread, "smp": environment("$pe_slots", "TRUE")}
}
