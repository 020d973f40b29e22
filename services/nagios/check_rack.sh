#!/bin/sh
# usage: check_rack OFF_LIST CHECK_PING ADDRESS...
# A Nagios plugin: a rack is up as long as any of its nodes answers a ping.
# Nodes that are off on purpose do not count. OFF_LIST has their addresses, one a line.

off_list=$1 check_ping=$2
shift 2

if [ -s "$off_list" ]; then
	# shellcheck disable=SC2046 # an address has no space
	set -- $(printf '%s\n' "$@" | awk -v list="$off_list" 'BEGIN { while ((getline address <list) > 0) off[address] } !($0 in off)')
	if [ $# -eq 0 ]; then
		echo "RACK OK - off on purpose"
		exit 0
	fi
fi

answers() {
	"$check_ping" -H "$1" -w 3000,100% -c 3000,100% -p 1 -t 5 >/dev/null && echo "$1"
}

# The first node nearly always answers.
alive=$(answers "$1") || alive=$(
	for address; do
		answers "$address" &
	done
	wait
)
if [ -z "$alive" ]; then
	echo "RACK CRITICAL - none of its $# nodes answers"
	exit 2
fi
echo "RACK OK - a node answers"
