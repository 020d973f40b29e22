#!/bin/sh
# usage: check_health VERDICTS NODE
# A Nagios plugin that repeats the last survey's verdict, so that qmaster is asked once for all nodes.
# VERDICTS has the time until which it holds, then a line for each node: name, status, text.

verdict=$(awk -v node="$2" -v now="$(date +%s)" 'NR == 1 && $1 < now { exit } NR > 1 && $1 == node && $2 ~ /^[0-3]$/ && NF > 2 { print; exit }' "$1" 2>/dev/null)
if [ -z "$verdict" ]; then
	echo "HEALTH UNKNOWN - no recent survey has this node"
	exit 3
fi
verdict=${verdict#* }
echo "HEALTH ${verdict#* }"
exit "${verdict%% *}"
