#!/bin/sh
# Run by root on a Linux lab's head. It gives Grid Engine its own defaults for all that muster sets and a task meets.
# The threshold on load stays off: the lab's nodes share one load average, which would close them all.
set -eu

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

# with KEY VALUE...: a configuration, from standard input, with these values.
with() {
	script=
	while [ $# -gt 0 ]; do
		script="$script s/^$1 .*/$1 $2/;"
		shift 2
	done
	sed "$script"
}

export SGE_SINGLE_LINE=1
qconf -ssconf | with schedule_interval 0:0:15 flush_submit_sec 0 flush_finish_sec 0 max_reservation 0 schedd_job_info false \
	weight_tickets_share 0 >scheduler
qconf -sconf | with shepherd_cmd none jsv_url none load_sensor none loglevel log_warning load_report_time 00:00:40 \
	max_unheard 00:05:00 execd_params none >global
qconf -sq all.q | with load_thresholds NONE >queue
{
	qconf -Mq queue
	qconf -Msconf scheduler
	qconf -Mconf global
	! qconf -srqs muster_memory | grep -q limit || qconf -drqs muster_memory
} >log 2>&1 || { cat log >&2 && exit 1; }
rm -f /var/lib/gridengine/default/common/sge_request
