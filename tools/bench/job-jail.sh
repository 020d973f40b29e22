#!/bin/sh
# What a jail adds to the start of a task, beside Grid Engine with no jails.
# A parallel job starts ROUNDS tasks, one after another, on a node where each
# needs a new jail. That leaves out the scheduler, whose delay would hide it.
# Then an array of TASKS that do nothing keeps that node busy, which counts the jails' removal too.
set -eu

if [ -z "${MUSTER_FREEBSD_LAB-}" ]; then
	echo "job jail: skipped; set MUSTER_FREEBSD_LAB to the directory of a running lab of two FreeBSD nodes"
	exit 0
fi
export MUSTER_LAB="$MUSTER_FREEBSD_LAB"
rounds=${ROUNDS:-11} tasks=${TASKS:-200} node=r01n02

use_shepherd() {
	# shellcheck disable=SC2016 # for the lab's head
	bin/muster lab exec -- sh -ec 'cd "$(mktemp -d)"
		qconf -sconf | sed "s|^shepherd_cmd .*|shepherd_cmd $0|" >global
		qconf -Mconf global 2>/dev/null
		rm -r "$PWD"' "$1"
}
trap 'use_shepherd /etc/muster/job-shepherd; bin/muster lab exec -- qconf -purge queue slots "all.q@$node" >/dev/null 2>&1 || :' EXIT

# seconds_a_task JAILED first waits for the other node to take up the setting.
seconds_a_task() {
	bin/muster lab exec --user demo -- sh -ec 'cd; qsub -sync y -pe mpi 4 -j y -o bench.out >/dev/null; cat bench.out; rm bench.out' <<-END |
		other=\$(awk 'NR == 2 { print \$1 }' \$PE_HOSTFILE)
		until [ "\$(qrsh -inherit -nostdin \$other /sbin/sysctl -n security.jail.jailed)" = $1 ]; do sleep 2; done
		for round in \$(seq $rounds); do
			sleep 3
			/usr/bin/time -p qrsh -inherit -nostdin \$other true
		done
	END
		awk '$1 == "real" { print $2 }' | sort -n | awk -v rounds="$rounds" '{ took[NR] = $1 } END { if (NR != rounds) exit 1; print took[int((NR + 1) / 2)] }'
}

# A slot takes one task a second at most, so the node gets more slots than its CPU can keep up with.
tasks_a_second() {
	bin/muster lab exec -- qconf -aattr queue slots 32 "all.q@$node" >/dev/null 2>&1
	bin/muster lab exec --user demo -- sh -s -- "$tasks" '' -l "hostname=$node" <tools/bench/jobs/rate.sh
	bin/muster lab exec -- qconf -purge queue slots "all.q@$node" >/dev/null 2>&1
}

jailed=$(seconds_a_task 1)
jailed_rate=$(tasks_a_second)
use_shepherd none
plain=$(seconds_a_task 0)
plain_rate=$(tasks_a_second)
awk -v jailed="$jailed" -v plain="$plain" 'BEGIN {
	printf "job jail: a task takes %.2f s in a new jail and %.2f s without: %.2f s more, %.2f times\n", jailed, plain, jailed - plain, jailed / plain
}'
awk -v jailed="$jailed_rate" -v plain="$plain_rate" 'BEGIN {
	printf "job jail: a node of one CPU runs %.1f tasks a second in jails and %.1f without: %.2f times\n", jailed, plain, jailed / plain
}'
