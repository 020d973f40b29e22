#!/bin/sh
# Locks the accounts that have expired since this node last took its settings. cron runs it.

[ -s /etc/muster/locks ] || exit 0
awk -F: -v now="$(date +%s)" '
	FILENAME == "/etc/muster/locks" { if ($3 <= now) due[$1, $2]; next }
	($1, $3) in due && $2 !~ /^\*LOCKED\*/ { print $1 }
' /etc/muster/locks /etc/master.passwd | while read -r user; do
	pw lock "$user"
done
