#!/bin/sh
# usage: check_rack CHECK_PING ADDRESS...
# A Nagios plugin: a rack is up as long as any of its nodes answers a ping.

check_ping=$1
shift

answers() {
	"$check_ping" -H "$1" -w 3000,100% -c 3000,100% -p 1 -t 5 >/dev/null && echo "$1"
}

# The first node nearly always settles it.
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
