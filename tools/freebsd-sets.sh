#!/bin/sh
# Prints the directory of release sets: $FREEBSD_SETS, or the cache, into which it downloads a release if it is empty.

set -eu
sets=${FREEBSD_SETS:-${XDG_CACHE_HOME:-$HOME/.cache}/muster/freebsd-sets}
if [ -z "${FREEBSD_SETS-}" ] && [ ! -f "$sets/MANIFEST" ]; then
	echo "Downloading FreeBSD's release sets into $sets" >&2
	bin/muster image fetch 15.1 "$sets" >&2
fi
if [ ! -f "$sets/MANIFEST" ]; then
	echo "$sets is not a directory of release sets: it has no MANIFEST" >&2
	exit 1
fi
realpath "$sets"
