# shellcheck shell=sh disable=SC2154 # apply puts short_seconds and long_limit above
#
# A job submission verifier, which qsub and qrsh run; see jsv(1). It derives two requests:
#
#   booked_memory  the job's h_vmem
#   long_slots     0 for a short job, and for one too wide to start otherwise. Others
#                  take 1 a slot, the default. long_limit is 0 if no slot is kept.

set -f

# is_short TIME, in seconds or H:M:S. INFINITY is not short.
is_short() {
	awk -v time="$1" -v limit="$short_seconds" 'BEGIN {
		parts = split(time, part, ":")
		for (i = 1; i <= parts; i++)
			seconds = seconds * 60 + part[i]
		exit !(time ~ /^[0-9:.]+$/ && seconds <= limit)
	}'
}

decide() {
	kept='' memory='' long='' time=INFINITY
	IFS=,
	for request in $requests; do
		case $request in
		booked_memory=*) memory=${memory:-,booked_memory=0} && continue ;;
		long_slots=*) long=,long_slots=1 && continue ;;
		h_vmem=[0-9.]*) memory=,booked_memory=${request#*=} ;;
		h_rt=*) time=${request#*=} ;;
		esac
		kept=$kept,$request
	done
	unset IFS
	if [ "$long_limit" -gt 0 ] && { [ "$width" -gt "$long_limit" ] || is_short "$time"; }; then
		long=,long_slots=0
	fi
	if [ -z "$memory$long" ]; then
		echo 'RESULT STATE ACCEPT'
		return
	fi
	requests=$kept$memory$long
	printf 'PARAM l_hard %s\nRESULT STATE CORRECT\n' "${requests#,}"
}

while read -r command name value; do
	case "$command $name" in
	"START ")
		requests='' width=1
		echo STARTED
		;;
	"PARAM l_hard") requests=$value ;;
	"PARAM pe_min") width=$value ;;
	"BEGIN ") decide ;;
	"QUIT ") exit ;;
	esac
done
