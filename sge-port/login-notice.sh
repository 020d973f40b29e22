#!/bin/sh
# Prints the maintenance windows that have not ended. Login shells run it, and it never fails or holds one up for long.
# The head reads its own list, which is there during an outage too. A login node asks the scheduler.

notices=@NOTICES@
export LC_ALL=C SGE_SINGLE_LINE=1 PATH=/bin:/usr/bin:/usr/local/bin

list() {
	if [ -n "$notices" ]; then
		[ ! -s "$notices" ] || cat "$notices"
	else
		timeout -s KILL 2 qconf -srqs |
			awk -F '"' '/^ *name / { ours = / muster_window_[0-9]+$/ } ours && /^ *description / { print $2 }' | sort -n
	fi
}

# A line has the start, the end, and last the URL-encoded sentence.
list </dev/null 2>/dev/null | awk -v now="$(date +%s)" '
function digit(text, place) { return index("0123456789ABCDEF", substr(text, place, 1)) - 1 }
function decode(text,    plain) {
	gsub(/\+/, " ", text)
	while (match(text, /%[0-9A-F][0-9A-F]/)) {
		plain = plain substr(text, 1, RSTART - 1) sprintf("%c", 16 * digit(text, RSTART + 1) + digit(text, RSTART + 2))
		text = substr(text, RSTART + 3)
	}
	return plain text
}
$2 > now {
	print ($1 > now ? "Planned: " : "Now: ") decode($NF)
	shown = 1
	if ($1 > now)
		planned = 1
}
END {
	if (planned)
		print "A job starts there beforehand only if its -l h_rt ends in time. Others wait, and start afterwards."
	else if (shown)
		print "Jobs that need those nodes wait, and start afterwards."
}'
