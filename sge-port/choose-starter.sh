# shellcheck shell=sh disable=SC2154 # job-shepherd sets here.
#
# job-shepherd sources this in a task's spool directory. It makes start-job the starter method of a job that needs it,
# and tells it the kind of job. Of two lines in config, the later counts.
#
# The queue's starter_method would not do: jobs would fail on each node that has not had a push since muster was upgraded.
# A queue with a starter_method or a shell_start_mode of the admin's is left alone. For a batch job this runs no program.

choose_starter() {
	kind=script shell='' file=''
	while read -r setting; do
		case $setting in
		handle_as_binary=1) kind='command' ;;
		no_shell=1) [ "$kind" = script ] || kind=program ;;
		shell_path=*) shell=${setting#*=} ;;
		script_file=*) file=${setting#*=} ;;
		starter_method=[Nn][Oo][Nn][Ee]) ;;
		shell_start_mode=unix_behavior) break ;;
		starter_method=* | shell_start_mode=*) return ;;
		esac
	done <config
	case $file in
	INTERACTIVE | QLOGIN | QRLOGIN) return ;;
	QRSH)
		/usr/bin/grep -aq '^BASH_ENV=' environment || echo BASH_ENV=/etc/muster-modules/bash-env.sh >>environment
		# A starter method cannot tell whether qrsh had -noshell, so only a command line that calls module gets one.
		LC_ALL=C /usr/bin/grep -aEq '^QRSH_COMMAND=(.*[^[:alnum:]_/.-])?module[^[:alnum:]_/.-]' environment || return 0
		kind=qrsh
		;;
	# Grid Engine gives a command line to a login shell, which needs no help.
	*) [ "$kind" != command ] || [ ! -x "$shell" ] || return 0 ;;
	esac
	echo "MUSTER_JOB_KIND=$kind" >>environment
	echo "starter_method=$here/start-job" >>config
}

case $PWD in
*/active_jobs/*/*) ;; # a task of a parallel job
*) [ ! -x "$here/start-job" ] || choose_starter ;;
esac
