# shellcheck shell=sh disable=SC2154,SC2034 # verify-job.sh, which follows, reads the job's parameters
#
# The verifier's checks for scripts and commands that were written for other sites.

export LC_ALL=C

# is_valid_name NAME follows qmaster, which for a space or an accent says only "Error reading answer list".
is_valid_name() {
	case $1 in
	'' | [0-9]* | *[![:graph:]]* | *[/:@\\*?]* | [Aa][Ll][Ll] | [Nn][Oo][Nn][Ee] | [Tt][Ee][Mm][Pp][Ll][Aa][Tt][Ee]) return 1 ;;
	esac
}

# has_own_name says whether the job's name is from -N. qsub takes the default from the end of the command, and qrsh from its first word.
has_own_name() {
	case $job_name in '' | "${job_command##*/}") return 1 ;; esac
	case $client:$job_command in qrsh:*"$job_name"*) return 1 ;; esac
}

# check_name makes a default name valid, and short enough to be part of the output files' names.
check_name() {
	[ "$job_name:${job_command:-NONE}" != :NONE ] || return 0 # qresub sends only what changes
	if has_own_name; then
		is_valid_name "$job_name" || verdict="REJECT -N: a job's name must not begin with a digit, be ALL, NONE or TEMPLATE, or have a space, a character outside ASCII, or any of / : @ \\ * ?"
	elif ! is_valid_name "$job_name" || [ "${#job_name}" -gt 200 ]; then
		valid=$(printf %.64s "${job_name:-$job_command}" | tr -cs 'A-Za-z0-9.+-' _)
		valid=${valid#_} && valid=${valid%_}
		is_valid_name "$valid" || valid=job${valid:+_}$valid
		correct N "$job_name" "$valid"
		job_name=$valid
	fi
}

# check_line_ends reads the script, which only the client can. A here-document, what follows exit, and the body of
# a script for Python or the like may hold any bytes.
check_line_ends() {
	[ "$context" = client ] && [ "$client" != qresub ] && [ "$job_command" != STDIN ] && [ -f "$job_command" ] && [ -r "$job_command" ] || return 0
	case $binary:$job_command in n:* | y:*/*) ;; *) return 0 ;; esac
	fault=$(awk -v binary="$binary" '
		function fail(text) { print text; exit }
		NR == 1 {
			if (/^\177ELF/ || (binary == "y" && !/^(\357\273\277)?#!/)) exit
			if (/^(\377\376|\376\377)/) fail("is saved as UTF-16. Save it as UTF-8 without a byte order mark, with Unix line ends (LF)")
			if (/^\357\273\277/) fail("begins with a byte order mark (BOM), which hides its first line. Save it as UTF-8 without one, with Unix line ends (LF)")
			if (/\r./) fail("has the line ends of old Macs (CR). Save it with Unix line ends (LF)")
			is_shell = !/^#!/ || /sh([ \t\r]|$)/
		}
		/\r$/ && (NR == 1 || /^#\$/ || (is_shell && !/^#/)) {
			fail("has Windows line ends (CRLF), first on line " NR ". Save it with Unix line ends (LF), or remove the others with: tr -d \047\\r\047 <OLD >NEW")
		}
		(!/^#/ && /<</) || /^(exit|exec)/ || NR == 2000 { exit }' <"$job_command" 2>/dev/null)
	[ -z "$fault" ] || verdict="REJECT ${job_command##*/} $fault"
}

# note_shell tells start-job that the job has -S. A node sees only a shell, which may as well be the queue's.
note_shell() {
	[ -n "$shell" ] || return 0
	echo 'ENV ADD MUSTER_SHELL_GIVEN yes'
	verdict=CORRECT
}

# lacks_resource NAME. Only a client asks, since qmaster would be waiting for itself.
lacks_resource() {
	[ "$context" = client ] && ! PATH=$PATH:/usr/bin:/usr/local/bin qconf -sc </dev/null 2>/dev/null | grep -q "^$1 "
}
