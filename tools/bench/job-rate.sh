#!/bin/sh
# Tasks a second for an array of 10,000 that do nothing, with muster's settings and then with Grid Engine's own,
# on the same lab. muster runs the whole array once, on SLOTS slots. The defaults would take forty minutes, so they
# are rated over two of their scheduling intervals, as both are for each slot count in OTHER_SLOTS.
set -eu

tasks=${TASKS:-10000} slots=${SLOTS:-64} other_slots=${OTHER_SLOTS-16 256} nodes=4
work=$(mktemp -d)
export MUSTER_LAB="$work/lab"
trap 'bin/muster lab down 2>/dev/null; rm -rf "$work"' EXIT
# Debian's execd and shepherd close every possible descriptor for each task. This is the limit that systemd gives them.
# shellcheck disable=SC3045 # dash has it
ulimit -S -n 1024
bin/muster lab up --nodes "$nodes" 2>"$work/log" || { cat "$work/log" >&2 && exit 1; }

# rate SLOTS [SECONDS]
rate() {
	bin/muster lab exec -- muster node set @all "cores=$(($1 / nodes))" >"$work/log" 2>&1 || { cat "$work/log" >&2 && exit 1; }
	[ ! -e "$work/defaults" ] || use_defaults
	bin/muster lab exec --user demo -- sh -s -- "$tasks" "${2-}" <tools/bench/jobs/rate.sh
}

use_defaults() {
	: >"$work/defaults"
	bin/muster lab exec -- sh -s <tools/bench/jobs/use-defaults.sh
}

rate "$slots" >"$work/muster.$slots"
for count in $other_slots; do rate "$count" 30 >"$work/muster.$count"; done
use_defaults
for count in $slots $other_slots; do rate "$count" 30 >"$work/defaults.$count"; done

printf '%-36s %8s %9s %7s\n' "tasks a second, on $nodes nodes" muster defaults ratio
for count in $slots $other_slots; do
	title="$count slots, for 30 s"
	[ "$count" != "$slots" ] || title="$count slots, all $tasks tasks"
	cat "$work/muster.$count" "$work/defaults.$count" |
		awk -v title="$title" '{ rate[NR] = $1 } END { printf "  %-34s %8.1f %9.1f %7.1f\n", title, rate[1], rate[2], rate[1] / rate[2] }'
done
