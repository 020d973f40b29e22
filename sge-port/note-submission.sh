# shellcheck shell=sh disable=SC2154 # verify-job.sh sets the others
#
# The accounting file has none of a job's paths, so qmaster's verifier notes them for `muster job`.
# sge-port/accounting reads the lines: ten fields, with the unit separator between them.

# note_submission sees each line that the verifier has handled.
note_submission() {
	case "$command $name" in
	"START ") noted_id='' noted_user='' noted_command='' noted_directory='' noted_output='' noted_errors='' noted_joined=n ;;
	# These come before any text of the user's, in which a line could pose as a parameter.
	"PARAM USER") noted_user=${noted_user:-$value} ;;
	"PARAM JOB_ID") noted_id=${noted_id:-$value} ;;
	"PARAM CMDNAME") noted_command=$value ;;
	"PARAM cwd") noted_directory=$value ;;
	"PARAM o") noted_output=$value ;;
	"PARAM e") noted_errors=$value ;;
	"PARAM j") noted_joined=$value ;;
	"BEGIN ")
		[ "$context" = server ] && [ "$verdict" = "${verdict#REJECT}" ] || return 0
		noted_tasks=$first-$last:$step
		[ "$noted_tasks" != 1-1:1 ] || noted_tasks=
		umask 022
		# qmaster takes any output for an error, and a full disk must not stop submissions.
		{
			printf '%s\037%s\037%s\037%s\037%s\037%s\037%.1000s\037%.200s\037%.1000s\037%.1000s\n' "$noted_id" "$(date +%s)" "$noted_user" "$job_name" \
				"$noted_tasks" "$noted_joined" "$noted_directory" "$noted_command" "$noted_output" "$noted_errors" >>"${0%/*}/submissions"
		} 2>/dev/null
		;;
	esac
}

