package sge

import (
	"muster/racks"
	"muster/sge-port/jail"
)

// The values that muster gives the scheduler. Each is set once, and again when
// the site changes it, so what the admin tunes with qconf stays tuned.

func clusterPolicy(*racks.Site) object {
	return object{
		{"execd_spool_dir", "/var/spool/gridengine/execd"},
		{"load_report_time", "00:00:15"},
		{"max_unheard", "00:01:00"},
		{"reporting_params", "accounting=true reporting=false flush_time=00:00:15 accounting_flush_time=00:00:00 joblog=false sharelog=00:00:00"},
		// Each running job takes a group id of its node, so this bounds the slots of one node.
		{"gid_range", "61000-65000"},
		{jail.Setting, jail.Command},
	}
}

func schedulerPolicy(*racks.Site) object {
	return object{
		{"schedule_interval", "0:0:5"},
		{"flush_submit_sec", "1"},
		{"flush_finish_sec", "1"},
		{"schedd_job_info", "true"},
	}
}

func queuePolicy(*racks.Site) object {
	return object{
		{"shell", "/bin/sh"},
		{"shell_start_mode", "unix_behavior"},
		// Slots bound the work. A load threshold would shut a node just when it is fully used.
		{"load_thresholds", "NONE"},
	}
}

// environments are tightly integrated: the scheduler starts, accounts for and kills every rank.
func environments(*racks.Site) map[string]object {
	environment := func(allocation string) object {
		return object{
			{"slots", "9999999"}, {"allocation_rule", allocation}, {"control_slaves", "TRUE"},
			{"job_is_first_task", "FALSE"}, {"start_proc_args", "NONE"}, {"stop_proc_args", "NONE"},
		}
	}
	return map[string]object{"mpi": environment("$fill_up"), "smp": environment("$pe_slots")}
}
