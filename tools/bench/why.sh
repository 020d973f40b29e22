#!/bin/sh
# Explain 900 waiting jobs of many kinds, on a site of 200 nodes of which two are up and busy.
# The peer is one qstat -f -r of the same queue. Each time is the best of 3.
set -eu

work=$(mktemp -d)
export MUSTER_LAB="$work/lab"
trap 'bin/muster lab down 2>/dev/null; rm -rf "$work"' EXIT
bin/muster lab up --nodes 2 2>"$work/log" || { cat "$work/log" >&2 && exit 1; }
awk 'BEGIN { print "mac,rack,unit,cores"; for (i = 0; i < 198; i++) printf "0207%08x,%d,%d,2\n", i, 2 + i / 40, 1 + i % 40 }' |
	bin/muster lab exec -- muster node import - >/dev/null 2>&1

bin/muster lab exec --user demo -- sh -eu <<'END'
submit() { qsub -clear -R y -b y -j y -o /dev/null "$@" sleep 3000 >/dev/null; }
submit -pe mpi 4 -l h_rt=1:0:0
until qstat -s r | grep -q sleep; do sleep 1; done
for job in $(seq 900); do
	case $((job % 5)) in
	0) submit -l h_rt=$((600 + job)) ;;
	1) submit -l h_rt=$((600 + job)),h_vmem=$((100 + job))M -pe mpi $((1 + job % 4)) ;;
	2) submit -l hostname="r0$((2 + job % 4))n$((10 + job % 30))" ;;
	3) submit -q 'all.q@@rack1' -pe smp 2 ;;
	4) submit -q 'all.q@@rack1' -l mem_free=$((900 + job))G ;;
	esac
done
best() {
	for round in 1 2 3; do /usr/bin/time -f %e "$@" 2>&1 >answers | tail -n 1; done | sort -n | head -n 1
}
peer=$(best qstat -f -r -u '*') one=$(best muster why 900) all=$(best muster why)
[ "$(grep -c '^Job' answers)" = 900 ] && [ "$(grep -c 'never start' answers)" = 180 ] || { head -n 20 answers; exit 1; }
awk -v peer="$peer" -v one="$one" -v all="$all" 'BEGIN {
	printf "  qstat -f -r %.2f s; why for one job %.2f s, %.1f times; for all 900 %.2f s, %.1f times\n", peer, one, one / peer, all, all / peer }'
END
