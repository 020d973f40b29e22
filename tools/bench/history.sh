#!/bin/sh
# Add one node to 10,000, with a full history. The peer is the same command on a site
# whose history cannot be kept, since a file stands in the place of its directory.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
rounds=101

for site in with without; do
	bin/muster --site "$work/$site" init --name bench --network 10.5.0.0/16 --head 10.5.0.1 2>/dev/null
done
mkdir "$work/without.state"
: >"$work/without.state/history"
for site in with without; do
	n=0
	while [ $site = with ] && [ $((n += 1)) -le 960 ]; do
		bin/muster --site "$work/$site" node add --no-apply "$(printf '0206%08x' "$n")" --rack $((251 + n / 250)) >/dev/null 2>&1
	done
	awk -v have="$(bin/muster --site "$work/$site" nodes | wc -l)" 'BEGIN {
		print "mac,rack,unit,cores"; for (i = have; i < 10000; i++) printf "0207%08x,%d,%d,64\n", i, 1 + i / 40, 1 + i % 40 }' |
		bin/muster --site "$work/$site" node import --no-apply - >/dev/null 2>&1
done

for round in $(seq $rounds); do
	order='with without'
	[ $((round % 2)) = 0 ] || order='without with'
	for site in $order; do
		start=$(date +%s%N)
		bin/muster --site "$work/$site" node add --no-apply --rack 255 "$(printf '0208%08x' "$round")" >/dev/null 2>&1
		echo $(($(date +%s%N) - start)) >>"$work/$site.times"
	done
done
bin/muster --site "$work/with" history | tail -n 1 | grep -q "added r255n$rounds"
median() { sort -n "$work/$1.times" | sed -n "$((rounds / 2 + 1))p"; }
awk -v with="$(median with)" -v without="$(median without)" 'BEGIN {
	printf "node add at 10,000 nodes: %.1f ms with the history, %.1f ms without; %.2f times\n", with / 1e6, without / 1e6, with / without }'
