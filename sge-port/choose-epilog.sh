# shellcheck shell=sh disable=SC2154 # job-shepherd sets here.
#
# job-shepherd sources this in a task's spool directory. It makes keep-failed the epilog of a job that the verifier
# has marked as rerunnable, unless the site has an epilog of its own. It runs no program.

has_line() {
	while IFS= read -r found; do
		case $found in "$2" | "$3") return 0 ;; esac
	done <"$1"
	return 1
}

case $PWD in
*/active_jobs/*/*) ;; # a task of a parallel job
*)
	# For root's epilog the shepherd drops the user's LD_PRELOAD and the like, which could make it fail and close the queue.
	if has_line environment MUSTER_RERUNNABLE=y MUSTER_RERUNNABLE=y && has_line config epilog=none epilog=NONE; then
		echo "epilog=root@$here/keep-failed $PWD" >>config
	fi
	;;
esac
