#!/bin/sh
# usage: start-job FILE [ARGUMENT...]
#
# The starter method that choose-starter gives a job. It runs as the job's owner, and becomes the job.
#
# A script is run by the shell that -S names, or else by its #! line, or else by sh. An interpreter that Linux keeps
# in /bin or /usr/bin is also looked for in /usr/local/bin. Shells get the command module.
#
# The job's environment passes through here, so every variable has a prefix. Only the rare cases run another program first.

_job_kind=$MUSTER_JOB_KIND _job_has_shell=${MUSTER_SHELL_GIVEN-} _job_shell=$SGE_STARTER_SHELL_PATH
_job_modules=/etc/muster-modules
unset MUSTER_JOB_KIND MUSTER_SHELL_GIVEN SGE_STARTER_SHELL_PATH SGE_STARTER_SHELL_START_MODE SGE_STARTER_USE_LOGIN_SHELL

# refuse REASON does what the shepherd does when it cannot run a job's shell. Status 27 puts the job in error, and not the queue.
refuse() {
	printf '%s\n' "$1" >&2
	printf '%s\n' "$1" >>"$SGE_JOB_SPOOL_DIR/error"
	echo 27 >>"$SGE_JOB_SPOOL_DIR/exit_status"
	exit 127
}

can_run() { [ -f "$1" ] && [ -x "$1" ]; }

# read_first_line FILE sets _job_program and _job_options from its #! line, if it has one.
read_first_line() {
	_job_program='' _job_options=''
	read -r _job_line <"$1"
	case $_job_line in
	'#!'*[[:cntrl:]]) refuse "The job's script has Windows line ends (CRLF). Remove them with tr -d '\\r', and submit it again." ;;
	'#!'*) _job_line=${_job_line#??} ;;
	*) return ;;
	esac
	_job_line=${_job_line#"${_job_line%%[![:blank:]]*}"}
	_job_program=${_job_line%%[[:blank:]]*}
	_job_options=${_job_line#"$_job_program"}
	_job_options=${_job_options#"${_job_options%%[![:blank:]]*}"}
	case ${_job_program##*/}:$_job_options in
	env:*[[:blank:]=]* | env:-* | env:) ;;
	env:*) _job_program=$_job_options _job_options='' ;;
	esac
}

# find_program makes _job_program a path that this node has.
find_program() {
	case $_job_program in
	*/*)
		! can_run "$_job_program" || return 0
		case ${_job_program%/*} in /bin | /usr/bin | /usr/local/bin) _job_path=/usr/local/bin:/usr/bin:/bin: ;; *) _job_path='' ;; esac
		;;
	*) _job_path=$PATH: ;;
	esac
	_job_name=${_job_program##*/}
	while [ -n "$_job_path" ]; do
		_job_found=${_job_path%%:*}/$_job_name _job_path=${_job_path#*:}
		can_run "$_job_found" && _job_program=$_job_found && return
	done
	refuse "The job asks for $_job_program, which $(/usr/bin/uname -n) does not have. Name another with -S or #!, or ask the cluster's admin to add $_job_name to the node's image."
}

run_script() {
	find_program
	[ -z "$_job_has_shell" ] || SHELL=$_job_program
	set -f
	[ -r "$_job_modules/init.sh" ] && case ${_job_program##*/}:$_job_options in
	sh:* | dash:* | ksh:* | ksh93:* | mksh:* | zsh:*)
		# These read no file before a script. This way the script keeps its $0 and its line numbers.
		case $_job_options in -- | -) _job_options='' ;; esac
		# shellcheck disable=SC2086 # A list of words.
		exec "$_job_program" $_job_options -c ". $_job_modules/init.sh; . \"\$0\"" "$@"
		;;
	csh:*f* | tcsh:*f*)
		# -f keeps csh from reading /etc/csh.cshrc. It gets a copy of the script, in which the #! line loads module.
		_job_copy=$TMPDIR/job-script.csh
		if /usr/bin/sed "1s,.*,source $_job_modules/init.csh," "$1" >"$_job_copy"; then
			shift
			set -- "$_job_copy" "$@"
		fi
		;;
	esac
	exec "$_job_program" ${_job_options:+"$_job_options"} "$@"
}

# For BASH_ENV, by which every bash of the job gets module.
# shellcheck source=/dev/null
[ ! -r "$_job_modules/init.sh" ] || . "$_job_modules/init.sh"

case $_job_kind in
script)
	read_first_line "$1"
	if [ -n "$_job_has_shell" ]; then
		[ "${_job_program##*/}" = "${_job_shell##*/}" ] || _job_options=''
		_job_program=$_job_shell
	fi
	_job_program=${_job_program:-/bin/sh}
	run_script "$@"
	;;
program) # -b y -shell n, as from DRMAA
	_job_program=$1 _job_has_shell=''
	find_program
	shift
	set -- "$_job_program" "$@"
	[ -r "$1" ] && read_first_line "$1" && [ -n "$_job_program" ] && run_script "$@"
	exec "$@"
	;;
command) # -b y, with a shell that is not where -S says
	_job_program=$_job_shell
	find_program
	SHELL=$_job_program
	exec "$_job_program" -c "$*"
	;;
qrsh)
	_job_program=$(/usr/bin/getent passwd "$USER")
	_job_program=${_job_program##*:}
	case ${_job_program##*/} in sh | dash | ksh | ksh93 | mksh | zsh) set -- ". $_job_modules/init.sh;" "$@" ;; esac
	exec "${_job_program:-/bin/sh}" -c "$*"
	;;
esac
