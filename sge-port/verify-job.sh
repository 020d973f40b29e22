# shellcheck shell=sh disable=SC2154,SC2034 # apply puts the site's values and verify-script.sh above
#
# A job submission verifier; see jsv(1). qmaster runs it for every job, so `qsub -clear` cannot drop it.
# qsub and qrsh run it too, for the cell whose qmaster has a verifier of the admin's. It derives:
#
#   booked_memory  the larger of the job's h_vmem and mem_free
#   long_slots     0 for a short job, and for one too wide to start otherwise. Others
#                  take 1 a slot, the default. long_limit is 0 if no slot is kept.
#   -q             any queue but the shorter_queues, for a job that names none and has no h_rt
#   mem_free       from m_mem_free, its name in Univa's Grid Engine, unless the cell has that resource

set -f

# is_short TIME, in seconds or H:M:S. INFINITY is not short.
is_short() {
	[ -n "$1" ] && awk -v time="$1" -v limit="$short_seconds" 'BEGIN {
		parts = split(time, part, ":")
		for (i = 1; i <= parts; i++)
			seconds = seconds * 60 + part[i]
		exit !(time ~ /^[0-9:.]+$/ && seconds <= limit)
	}'
}

# is_larger SIZE OTHER. In Grid Engine, k is 1000 and K is 1024.
is_larger() {
	awk -v size="$1" -v other="$2" 'function bytes(text,    unit) {
		unit = substr(text, length(text))
		return text * (unit == toupper(unit) ? 1024 : 1000) ^ index("KMGT", toupper(unit))
	}
	BEGIN { exit !(bytes(size) > bytes(other)) }'
}

# book derives the two consumables, whatever the job says of them.
book() {
	kept='' memory='' long='' time='' limit='' free=''
	IFS=,
	for request in $requests; do
		case $request in m_mem_free=*) ! lacks_resource m_mem_free || request=${request#m_} ;; esac
		case $request in
		booked_memory=*) memory=0 && continue ;;
		long_slots=*) long=1 && continue ;;
		h_vmem=[0-9.]*) limit=${request#*=} && continue ;;
		mem_free=[0-9.]* | mf=[0-9.]*) free=${request#*=} ;;
		h_rt=*) time=${request#*=} ;;
		qname=* | q=*) named=$named,$request ;;
		esac
		kept=$kept,$request
	done
	unset IFS
	memory=${limit:-$memory}
	if [ -n "$free" ] && is_larger "$free" "${limit:-0}"; then
		memory=$free
		# The site's default must not kill a job for using what it asked for.
		[ -z "$limit" ] || [ "$limit" != "$default_memory" ] || limit=$free
	fi
	if [ "$long_limit" -gt 0 ] && { [ "$width" -gt "$long_limit" ] || is_short "$time"; }; then
		long=0
	fi
	kept=$kept${limit:+,h_vmem=$limit}${memory:+,booked_memory=$memory}${long:+,long_slots=$long}
	correct l_hard "$requests" "${kept#,}"
	# DRMAA's default is -w e, which tries the job on nodes with no load values, and so finds no mem_free.
	[ -z "$free" ] || [ "$validation" != e ] || correct w e n
}

# steer follows steered in steering.go.
steer() {
	[ -n "$shorter_queues" ] && [ -z "$time" ] || return 0
	IFS='|'
	for queue in $shorter_queues; do
		case $named in *"$queue"*) unset IFS && return ;; esac
	done
	kept=''
	IFS=,
	for entry in ${queues:-*}; do
		queue=${entry%%@*}
		case $queue in '*' | '!('*) entry="!($shorter_queues)${entry#"$queue"}" ;; esac
		kept=$kept,$entry
	done
	unset IFS
	correct q_hard "$queues" "${kept#,}"
}

# A node is not told of -r, and choose-epilog.sh needs it. A job that another submits with -V must not inherit the mark.
mark_rerunnable() {
	[ "$keeps_failed" = true ] || return 0
	echo "ENV ADD MUSTER_RERUNNABLE $rerunnable"
	verdict=CORRECT
}

# correct PARAMETER OLD NEW
correct() {
	[ "$2" != "$3" ] || return 0
	printf 'PARAM %s %s\n' "$1" "$3"
	verdict=CORRECT
}

# qmaster counts an array's tasks in 32 bits, and one whose count would wrap round stops the scheduler and then crashes it.
# And qdel holds up qmaster while it visits each number from the first task to the last, at 25 million a second.
check_array() {
	case $first$last$step in *[!0-9]*) return ;; esac
	if [ $((last + step)) -gt 4294967295 ]; then
		verdict='REJECT -t: the last task plus the step must not pass 4294967295'
	elif [ $((last - first)) -gt 100000000 ]; then
		verdict='REJECT -t: the first and last tasks may be at most 100000000 apart'
	fi
}

decide() {
	verdict=ACCEPT
	check_name
	check_line_ends
	check_array
	case " $locked " in *" ${user:-?} "*) verdict="REJECT the account $user is locked or has expired; ask the cluster's admin" ;; esac
	if [ "$verdict" = "${verdict#REJECT}" ]; then
		note_shell
		book
		steer
		mark_rerunnable
	fi
	printf 'RESULT STATE %s\n' "$verdict"
}

# A command or a name may end in a space, or have several lines.
previous='' newline='
'
while IFS= read -r line; do
	case $previous:$line in
	*:"PARAM "* | N:BEGIN) ;;
	CMDNAME:*) job_command=$job_command$newline$line && continue ;;
	N:*) job_name=$job_name$newline$line && continue ;;
	esac
	command=${line%% *} name=${line#"${line%% *}"}
	name=${name# }
	value=${name#"${name%% *}"} name=${name%% *}
	value=${value# } previous=$name
	case "$command $name" in
	"START ")
		context='' client='' job_command='' job_name='' binary=n shell='' validation=n rerunnable=n
		user='' requests='' queues='' named='' width=1 first=1 last=1 step=1
		echo STARTED
		;;
	"PARAM CONTEXT") context=${context:-$value} ;; # a later one would be the user's text
	"PARAM w") validation=$value ;;
	"PARAM CLIENT") client=$value ;;
	"PARAM CMDNAME") job_command=$value ;;
	"PARAM N") job_name=$value ;;
	"PARAM b") binary=$value ;;
	"PARAM r") rerunnable=$value ;;
	"PARAM S") shell=$value ;;
	"PARAM USER") user=$value ;;
	"PARAM l_hard") requests=$value ;;
	"PARAM q_hard") queues=$value ;;
	"PARAM q_soft" | "PARAM masterq") named=$named,$value ;;
	"PARAM pe_min") width=$value ;;
	"PARAM t_min") first=$value ;;
	"PARAM t_max") last=$value ;;
	"PARAM t_step") step=$value ;;
	"BEGIN ") decide ;;
	"QUIT ") exit ;;
	esac
	note_submission
done
