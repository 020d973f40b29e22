#!/bin/sh
# Time `muster image build` beside tar unpacking the same sets, best of RUNS.
set -eu

sets=${FREEBSD_SETS:-$HOME/.cache/muster/freebsd-sets}
if [ ! -f "$sets/MANIFEST" ] || [ "$(id -u)" != 0 ]; then
	echo "image build: skipped; it needs root, and release sets in $sets"
	exit 0
fi

work=$(mktemp -d "${TMPDIR:-/var/tmp}/muster-bench.XXXXXX")
trap 'rm -rf "$work"' EXIT

unpack() {
	mkdir "$work/out"
	for set in base kernel; do
		bsdtar -xpf "$sets/$set.txz" --numeric-owner --no-fflags -C "$work/out"
	done
}

build() {
	bin/muster image build bench --store "$work/out" --sets "$sets" 2>"$work/log" || { cat "$work/log" >&2; exit 1; }
}

for _ in $(seq "${RUNS:-3}"); do
	for job in unpack build; do
		rm -rf "$work/out"
		sync
		start=$(date +%s.%N)
		"$job"
		echo "$job $start $(date +%s.%N)" >>"$work/times"
	done
done

awk '!($1 in best) || $3 - $2 < best[$1] { best[$1] = $3 - $2 }
END {
	printf "image build: muster %.1f s, bsdtar %.1f s, ratio %.2f (target: at most 1.5)\n",
	    best["build"], best["unpack"], best["build"] / best["unpack"]
}' "$work/times"
