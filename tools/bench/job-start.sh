#!/bin/sh
# Time a trivial job from qsub to its first command on an idle lab, with muster's
# scheduler settings and then with Grid Engine's own. ROUNDS sets the number of jobs.
set -eu

rounds=${ROUNDS:-6}
work=$(mktemp -d)
export MUSTER_LAB="$work/lab"
trap 'bin/muster lab down 2>/dev/null; rm -rf "$work"' EXIT
bin/muster lab up --nodes 2 2>"$work/log" || { cat "$work/log" >&2 && exit 1; }

# measure TITLE INTERVAL: the pauses spread the submissions over the scheduler's interval.
measure() {
	for round in $(seq "$rounds"); do
		sleep "$(awk -v n="$round" -v rounds="$rounds" -v interval="$2" 'BEGIN { print 1 + interval * (n - 0.5) / rounds }')"
		# shellcheck disable=SC2016 # for the lab's shell
		bin/muster lab exec --user demo -- sh -ec 'rm -f started; before=$(date +%s.%N)
			timeout 120 qsub -sync y -b y -o started date +%s.%N >/dev/null
			echo "$before" "$(cat started)"'
	done | awk -v title="$1" -v rounds="$rounds" '
		{ took = $2 - $1; sum += took; if (took > worst) worst = took }
		END { if (NR != rounds) exit 1; printf "  %-26s %8.2f %8.2f\n", title, sum / NR, worst }'
}

printf '%-28s %8s %8s\n' "a job's start, $rounds jobs" "mean s" "worst s"
measure muster 5 >"$work/times"
# shellcheck disable=SC2016
bin/muster lab exec -- sh -ec 'qconf -ssconf |
	sed -e "s/^schedule_interval.*/schedule_interval 0:0:15/" -e "s/^\(flush_[a-z]*_sec\|max_reservation\).*/\1 0/" >/run/defaults
	qconf -Msconf /run/defaults >/dev/null 2>&1
	rm /var/lib/gridengine/default/common/sge_request'
measure "Grid Engine's defaults" 15 >>"$work/times"
awk '{ print; mean[NR] = $(NF - 1) } END { printf "  muster waits %.2f as long\n", mean[1] / mean[2] }' "$work/times"
