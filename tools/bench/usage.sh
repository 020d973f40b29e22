#!/bin/sh
# Report on a million accounting records, beside qacct's report on the same file. Each time is the best of 3.
set -eu

work=$(mktemp -d)
export MUSTER_LAB="$work/lab"
trap 'bin/muster lab down 2>/dev/null; rm -rf "$work"' EXIT
bin/muster lab up --nodes 1 2>"$work/log" || { cat "$work/log" >&2 && exit 1; }

bin/muster lab exec -- sh -eu <<'SCRIPT'
cd /var/lib/gridengine/default/common
awk -v first=$(($(date +%s) - 300 * 86400)) 'BEGIN {
	srand(1)
	for (id = 1; id <= 1000000; id++) {
		end = first + id * 25; seconds = int(rand() * 20000); slots = 2 ^ int(rand() * 7); cpu = seconds * slots * rand()
		printf "q%d.q:r%02dn%02d:staff:user%d:simulation:%d:sge:0:%d:%d:%d:0:%d:%d:%f:12.500000:7664.000000:0:0:0:0:2735:16:0:7712.000000:40:0:0:0:75:27:", \
			id % 20, id % 25, id % 40, rand() * 2000, id, end - seconds - rand() * 9000, end - seconds, end, id % 9 == 0, seconds, cpu
		printf "project%d:defaultdepartment:mpi:%d:0:%f:812.500000:0.250000:-l booked_memory=2G,h_rt=36000,h_vmem=2G -pe mpi %d:0.000000:NONE:1073741824.000000:0:0\n", \
			id % 200, slots, cpu, slots
	}
}' >accounting

measure() {
	title=$1
	shift
	for round in 1 2 3; do
		/usr/bin/time -f '%e %M' "$@" 2>&1 >"/run/${title%% *}.out" | tail -n 1
	done | sort -n | awk -v title="$title" 'NR == 1 { print $1, $2 / 1024, title }'
}
{
	measure "qacct -o" qacct -o
	measure "muster usage" muster usage --from 2000-01-01 --csv
	measure "job: muster job, the first" muster job 1
	measure "job: muster job, the last" muster job 1000000
	head -n 500000 accounting | gzip -1 >accounting.0.gz
	sed -i 1,500000d accounting
	measure "rotated: muster usage, half of them in a gzip file" muster usage --from 2000-01-01 --csv
} | awk '{ seconds = $1; memory = $2; if (NR == 1) peer = seconds; sub(/^[^ ]* [^ ]* ([a-z]*: )?/, "")
	printf "  %-45s %6.2f s %5.0f MB  %.2f times qacct\n", $0, seconds, memory, seconds / peer }'
cmp /run/muster.out /run/rotated:.out
awk -F '[ ,]+' 'FNR == NR { if (/^user/) cpu[$1] = $5; next }
	FNR > 1 { users++; off = $5 * 3600 - cpu[$1]; if (off > 1 || off < -1) { print $1 " differs from qacct"; exit 1 } }
	END { if (users != 2000) exit 1; print "  the CPU time of each of 2,000 users agrees with qacct" }' /run/qacct.out /run/muster.out
SCRIPT
