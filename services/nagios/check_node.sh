#!/bin/sh
# usage: check_node OFF_LIST WINDOWS ADDRESS PLUGIN [ARGUMENT...]
# A Nagios plugin that runs another, unless the node is off on purpose or in maintenance.
# OFF_LIST has an address a line, and WINDOWS a start, an end and an address.

if [ -s "$1" ] && grep -qxF "$3" "$1"; then
	echo "OK - off on purpose"
	exit 0
fi
if [ -s "$2" ] && awk -v now="$(date +%s)" -v address="$3" '$3 == address && $1 <= now && now < $2 { found = 1 } END { exit !found }' "$2"; then
	echo "OK - in maintenance"
	exit 0
fi
shift 3
exec "$@"
