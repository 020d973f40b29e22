#!/bin/sh
# Record the NFS calls of a real FreeBSD boot, and replay them from CLIENTS (1,000) machines at once to the lab's head.
# The peers are the plain kernel, and nfs-ganesha's default settings. They take long, so they are compared at a fifth of the size.
set -eu

sets=${FREEBSD_SETS:-$HOME/.cache/muster/freebsd-sets}
packages=${PACKAGES:-$HOME/.cache/muster/packages}
if [ ! -f "$sets/MANIFEST" ] || [ "$(id -u)" != 0 ] || ! ls "$packages"/gridengine-*.pkg >/dev/null 2>&1; then
	echo "boot storm: skipped; it needs root, release sets in $sets, and \`make packages\`"
	exit 0
fi

MUSTER_LAB=$(mktemp -d "${TMPDIR:-/var/tmp}/muster-bench.XXXXXX")
export MUSTER_LAB
trap 'bin/muster lab down' EXIT
go build -o bin/storm ./tools/bench/boot/storm
bin/muster lab up --nodes 1 --memory 1024 --freebsd "$sets" --packages "$packages" 2>/dev/null

# shellcheck source=tools/bench/boot/storm.subr
. tools/bench/boot/storm.subr
clients=${CLIENTS:-1000}
add_clients "$clients"
record compressed
use_plain_kernel record plain

print_heading
replay compressed $((clients / 5)) muster
use_plain_kernel replay plain $((clients / 5)) "plain kernel"
use_defaults replay compressed $((clients / 5)) defaults
replay compressed "$clients" muster
