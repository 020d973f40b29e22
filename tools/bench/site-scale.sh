#!/bin/sh
# Add one node and render every file, at 1,000 and at 10,000 nodes. The peers are
# the smaller site, and `cp -R` of the very files that were rendered.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
now() { date +%s%N; }
median() { sort -n | sed -n 4p; }

for nodes in 1000 10000; do
	export MUSTER_SITE="$work/site$nodes"
	bin/muster init --name bench --network 10.5.0.0/16 --head 10.5.0.1 2>/dev/null
	awk -v n="$nodes" 'BEGIN { print "mac,rack,unit,cores"; for (i = 0; i < n; i++) printf "0207%08x,%d,%d,64\n", i, 1 + i / 40, 1 + i % 40 }' |
		bin/muster node import --no-apply - >/dev/null 2>&1
	bin/muster render "$work/out" 2>/dev/null
	: >"$work/memory"
	for round in 1 2 3 4 5 6 7; do
		rm -rf "$work/out" "$work/copy"
		start=$(now)
		env time -a -o "$work/memory" -f %M bin/muster node add --no-apply --rack 254 "02080000000$round" >/dev/null 2>&1
		env time -a -o "$work/memory" -f %M bin/muster render "$work/out" 2>/dev/null
		rendered=$(now)
		cp -R "$work/out" "$work/copy"
		echo "$((rendered - start)) $(($(now) - rendered))"
	done >"$work/times"
	echo "$nodes $(cut -d' ' -f1 "$work/times" | median) $(cut -d' ' -f2 "$work/times" | median) $(sort -n "$work/memory" | tail -n 1)"
done | awk 'NR == 1 { small = $2 }
	{ printf "%6d nodes: %4.0f ms and %3.0f MB; %4.1f times the smaller site, %4.1f times cp -R\n", $1, $2 / 1e6, $4 / 1024, $2 / small, $2 / $3 }
	END { exit NR != 2 }'
