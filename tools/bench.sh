#!/bin/sh
# usage: bench.sh [NAME...]
# Runs the benchmarks of tools/bench/, or the named ones. Each prints its figures beside a peer's.

set -u
export MUSTER_BINARY="$PWD/bin/muster"
status=0
for path in tools/bench/*.sh tools/bench/*/main.go; do
	path=${path%/main.go}
	name=$(basename "$path" .sh)
	case " ${*:-$name} " in *" $name "*) ;; *) continue ;; esac
	printf '\n== %s\n' "$name"
	if [ -d "$path" ]; then
		go run "./$path" || status=1
	else
		sh "$path" || status=1
	fi
done
exit "$status"
