#!/bin/sh
# Time power-on to ssh, and count a boot's traffic, beside a plain diskless(8)
# setup of the same sets: same machine, same DHCP and NFS servers.
set -eu

sets=${FREEBSD_SETS:-$HOME/.cache/muster/freebsd-sets}
if [ ! -f "$sets/MANIFEST" ] || [ "$(id -u)" != 0 ] || ! command -v tcpdump >/dev/null; then
	echo "boot time: skipped; it needs root, tcpdump, and release sets in $sets"
	exit 0
fi

MUSTER_LAB=$(mktemp -d "${TMPDIR:-/var/tmp}/muster-bench.XXXXXX")
export MUSTER_LAB
trap 'bin/muster lab down' EXIT
bin/muster lab up --nodes 1 --memory 1024 --freebsd "$sets" --packages /nonexistent 2>/dev/null
cp -R tools/bench/boot "$MUSTER_LAB/bench"

# The outer namespace has the switch and the machines' power.
read -r outer _ <"$MUSTER_LAB/outer.pid"
nsenter --target "$outer" --net --mount --pid env PATH="/run/lab/bin:$PATH" sh /run/lab/bench/measure.sh
