#!/bin/sh
# NetPIPE's latency between two ranks of one FreeBSD node, in a job's jail, beside the same MPI over TCP.
# OLD_MPICH may name an MPICH package with ch3:sock, such as 4.0.2_1, to measure that too.
set -eu

export FREEBSD_SETS="${FREEBSD_SETS:-$HOME/.cache/muster/freebsd-sets}"
if [ ! -f "$FREEBSD_SETS/MANIFEST" ] || [ "$(id -u)" != 0 ]; then
	echo "MPI latency: skipped; it needs root, and release sets in $FREEBSD_SETS"
	exit 0
fi

work=$(mktemp -d "${TMPDIR:-/var/tmp}/muster-bench.XXXXXX")
export MUSTER_LAB="$work/lab" PACKAGES="$work/packages"
trap 'bin/muster lab down && rm -rf "$work"' EXIT
trap 'exit 1' INT TERM
sh tools/install-packages.sh packages
sh packages/build.sh gridengine netpipe >/dev/null
bin/muster lab up --nodes 1 --cpus 2 --memory 1024 --freebsd "$FREEBSD_SETS" --packages "$PACKAGES" 2>/dev/null

as_user() { bin/muster lab exec --user demo -- sh -ec "cd; $1"; }
[ -z "${OLD_MPICH-}" ] || bsdtar -cf - @"$OLD_MPICH" | as_user 'mkdir old; tar -xf - -C old 2>/dev/null'
as_user 'timeout 600 qsub -sync y -pe smp 2 -cwd -j y -o job.out >/dev/null || { cat job.out >&2; exit 1; }; cat latencies' \
	<tools/bench/mpi/job.sh >"$work/latencies"
awk -f tools/bench/mpi/summarize.awk "$work/latencies"
