#!/bin/sh
# usage: check_node OFF_LIST ADDRESS PLUGIN [ARGUMENT...]
# A Nagios plugin that runs another, unless the node is off on purpose. OFF_LIST has an address a line.

if [ -s "$1" ] && grep -qxF "$2" "$1"; then
	echo "OK - off on purpose"
	exit 0
fi
shift 2
exec "$@"
