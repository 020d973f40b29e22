#!/bin/sh
# Apply 2,000 nodes to the lab's real daemons. The peer is what an admin's own script
# does for the scheduler alone: a qconf call a host, timed on 100 hosts and scaled.
set -eu

if [ "${1-}" != on-head ]; then
	work=$(mktemp -d)
	export MUSTER_LAB="$work/lab"
	trap 'bin/muster lab down && rmdir "$work"' EXIT
	bin/muster lab up --nodes 0 2>/dev/null
	bin/muster lab exec -- sh -s on-head <"$0"
	exit
fi

seconds() {
	start=$(date +%s%N)
	"$@" </dev/null >/run/said 2>&1 || { cat /run/said >&2 && exit 1; }
	echo "$(($(date +%s%N) - start))e-9"
}

one_by_one() {
	for host in $(muster nodes | head -n 100); do
		sed "s/^hostname.*/hostname $host/" /run/template >/run/host
		qconf -Me /run/host || return
	done
}

awk 'BEGIN { print "mac,rack,unit,cores"; for (i = 0; i < 2000; i++) printf "0207%08x,%d,%d,64\n", i, 1 + i / 40, 1 + i % 40 }' |
	muster node import --no-apply - >/dev/null 2>&1
first=$(seconds muster apply)
add=$(seconds muster node add 020800000001 --rack 60 --cores 64)
same=$(seconds muster apply)
[ "$(qconf -sel | wc -l)" -eq 2001 ]
EDITOR='cat' qconf -ae </dev/null >/run/template 2>/dev/null || true
peer=$(seconds one_by_one)
awk -v first="$first" -v add="$add" -v same="$same" -v peer="$peer" 'BEGIN {
	printf "first apply of 2,000 nodes  %6.2f s, %.2f of a qconf call a host (%.0f s)\n", first, first / (peer * 20), peer * 20
	printf "adding one more node        %6.2f s, %.0f qconf calls\n", add, add / (peer / 100)
	printf "an apply with no change     %6.2f s, %.0f qconf calls\n", same, same / (peer / 100) }'
