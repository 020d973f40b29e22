#!/bin/sh
# usage: rate.sh TASKS SECONDS [QSUB-OPTION...]
# Run by a user on a lab's head. It submits an array of scripts that do nothing, and prints how many end well in a second:
# over SECONDS once the array is under way, or, if SECONDS is empty, from qsub until the last has ended.
set -eu

tasks=$1 seconds=$2
shift 2
accounting=/var/lib/gridengine/default/common/accounting
now() { date +%s.%N; }
ended_well() { awk -F: -v job="$job" '$6 == job && $12 == 0 && $13 == 0 { count++ } END { print count + 0 }' "$accounting"; }
wait_for_the_end() { while [ -n "$(qstat)" ]; do sleep 1; done; }

start=$(now)
job=$(echo : | qsub -terse -t "1-$tasks" -l h_rt=0:10:0 -j y -o /dev/null "$@")
job=${job%%.*}
if [ -z "$seconds" ]; then
	wait_for_the_end
	end=$(now) count=$(ended_well)
	[ "$count" = "$tasks" ] || { echo "only $count of $tasks tasks ended well" >&2 && exit 1; }
else
	tries=0
	until [ -e "$accounting" ] && [ "$(ended_well)" -gt 0 ]; do
		[ "$((tries += 1))" -le 120 ] || { echo "no task has ended well in two minutes" >&2 && exit 1; }
		sleep 1
	done
	# With the defaults, tasks end in bursts 15 s apart. This puts both ends of the count between two.
	sleep 10
	start=$(now) before=$(ended_well)
	sleep "$seconds"
	end=$(now) count=$(($(ended_well) - before))
	qdel "$job" >/dev/null 2>&1 || { echo "$tasks tasks are too few to last $seconds s" >&2 && exit 1; }
	wait_for_the_end
fi
awk -v count="$count" -v start="$start" -v end="$end" 'BEGIN { print count / (end - start) }'
