#!/bin/sh
# usage: check_rack OFF_LIST WINDOWS CHECK_PING ADDRESS...
# A Nagios plugin: a rack is up as long as any of its nodes answers a ping.
# Nodes that are off on purpose or in maintenance do not count; see check_node.

off_list=$1 windows=$2 check_ping=$3
shift 3

if [ -s "$off_list" ]; then
	# shellcheck disable=SC2046 # an address has no space
	set -- $(printf '%s\n' "$@" | awk -v list="$off_list" 'BEGIN { while ((getline address <list) > 0) off[address] } !($0 in off)')
	if [ $# -eq 0 ]; then
		echo "RACK OK - off on purpose"
		exit 0
	fi
fi

if [ -s "$windows" ]; then
	# shellcheck disable=SC2046 # an address has no space
	set -- $(printf '%s\n' "$@" | awk -v list="$windows" -v now="$(date +%s)" 'BEGIN { while ((getline <list) > 0) if ($1 <= now && now < $2) out[$3] } !($0 in out)')
	if [ $# -eq 0 ]; then
		echo "RACK OK - in maintenance"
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
