#!/bin/sh
# Fold a site's nodes, beside ClusterShell's nodeset on the same names.
# NODES sets the site's size, and ROUNDS how many runs are averaged.
set -eu

nodes=${NODES:-10000}
rounds=${ROUNDS:-10}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export MUSTER_SITE="$work/site"

# microseconds COMMAND: the mean time of one run.
microseconds() {
	start=$(date +%s%N)
	for _ in $(seq "$rounds"); do
		eval "$1" >/dev/null
	done
	echo $((($(date +%s%N) - start) / 1000 / rounds))
}

# compare TITLE OURS THEIRS: time two commands, once they are seen to give the same nodes.
compare() {
	eval "$2" | nodeset -e -S '\n' | sort >"$work/ours"
	eval "$3" | nodeset -e -S '\n' | sort >"$work/theirs"
	[ -s "$work/ours" ]
	cmp "$work/ours" "$work/theirs"
	awk -v title="$1" -v ours="$(microseconds "$2")" -v theirs="$(microseconds "$3")" \
		'BEGIN { printf "  %-34s %10.1f %11.1f %9.1fx\n", title, ours / 1000, theirs / 1000, theirs / ours }'
}

bin/muster init --name bench --network 10.5.0.0/16 --head 10.5.0.1 2>/dev/null
awk -v nodes="$nodes" 'BEGIN {
	print "name,mac,ip,rack,unit,cores,groups"
	for (i = 0; i < nodes; i++) {
		rack = int(i / 40) + 1; unit = i % 40 + 1
		printf "r%02dn%02d,0200%08x,10.5.%d.%d,%d,%d,2,%s\n", rack, unit, i + 1, rack, unit, rack, unit, (i * i % 97 < 3 ? "down" : "")
	}
}' >"$MUSTER_SITE/nodes.csv"
bin/muster nodes >"$work/all"
bin/muster nodes '@all!@down' >"$work/most"

printf '%-36s %10s %11s %10s\n' "$nodes nodes, mean of $rounds runs" "muster ms" "nodeset ms" "speed"
compare "fold every node" "bin/muster nodes --fold" "nodeset -f <'$work/all'"
compare "fold with scattered gaps" "bin/muster nodes --fold '@all!@down'" "nodeset -f <'$work/most'"
