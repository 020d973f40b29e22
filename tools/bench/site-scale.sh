#!/bin/sh
# Add one node and render every file: at 1,000 nodes, at 10,000, and at 10,000 with two extra networks, 20 queues,
# 200 projects and 2,000 users. The peers are the smallest site, and `cp -R` of the very files that were rendered.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
now() { date +%s%N; }
median() { sort -n | sed -n 4p; }

full_settings() {
	awk 'BEGIN {
		print "\n[networks.data]\ncidr = \"10.7.0.0/16\"\ninterface = \"ix1\"\nmtu = 9000\nmpi = true"
		print "[networks.store]\ncidr = \"10.8.0.0/16\"\ninterface = \"ix1\"\nvlan = 8"
		for (q = 0; q < 20; q++) printf "[queues.q%d]\nnodes = \"@g%d\"\nmax_time = \"48h\"\nprojects = [\"p%d\"]\n", q, q, q
		for (p = 0; p < 200; p++) {
			printf "[projects.p%d]\nshare = 10\nmax_slots = 4000\nmembers = [", p
			for (u = 0; u < 10; u++) printf "\"u%d\", ", p * 10 + u
			print "]"
		}
		for (u = 0; u < 2000; u++) printf "[users.u%d]\nuid = %d\nfull_name = \"User %d\"\n", u, 5000 + u, u
	}'
}

for site in 1000-plain 10000-plain 10000-full; do
	export MUSTER_SITE="$work/site$site"
	bin/muster init --name bench --network 10.5.0.0/16 --head 10.5.0.1 2>/dev/null
	awk -v n="${site%-*}" -v kind="${site#*-}" 'BEGIN {
		print "mac,rack,unit,cores,groups"
		for (i = 0; i < n; i++) printf "0207%08x,%d,%d,64,%s\n", i, 1 + i / 40, 1 + i % 40, kind == "full" ? "g" int(i * 20 / n) : ""
	}' | bin/muster node import --no-apply - >/dev/null 2>&1
	[ "${site#*-}" = plain ] || full_settings >>"$MUSTER_SITE/cluster.toml"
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
	echo "${site%-*} $(cut -d' ' -f1 "$work/times" | median) $(cut -d' ' -f2 "$work/times" | median) $(sort -n "$work/memory" | tail -n 1) ${site#*-}"
done | awk 'NR == 1 { small = $2 }
	{ printf "%6d nodes, %-5s: %4.0f ms and %3.0f MB; %4.1f times the smallest site, %4.1f times cp -R\n", $1, $5, $2 / 1e6, $4 / 1024, $2 / small, $2 / $3 }
	END { exit NR != 3 }'
