# shellcheck shell=sh disable=SC2034,SC2154
# Part of configure: starts, stops and restarts the daemons whose files or settings changed.
#
# In $state:
#   rc.conf   the settings that the daemons have
#   todo      "VERB SUBJECT" for what is still to do; a step that fails stays for the next run

note_changes() {
	survey "" >"$work/left"
	new_role=0
	! awaits_boot role || new_role=1
	awk -v staging="$new/" -v todo="$state/todo" -v running="$running" -v newRole="$new_role" -f "$conf/lib/survey.awk" -f "$conf/lib/changes.awk" \
		table=left "$state/left" table=before "$work/before" table=after "$work/left" table=removed "$state/removed" table=todo "$state/todo" \
		table=old "$state/rc.conf" table=new /etc/rc.conf.local table=old-rules "$state/rules" table=rules "$work/rules" >"$work/changes"
	mv -f "$work/rules" "$work/left" "$state/"
	: >"$state/removed"
	# A role's daemons come and go with a boot.
	[ "$new_role" = 1 ] || print_file /etc/rc.conf.local >"$state/rc.conf"
	[ -n "$running" ] || print_file /etc/fstab >"$state/fstab"
}

tell_changes() {
	while IFS=$tab read -r kind path; do
		tell "$kind" "/$path"
	done <"$work/changes"
}

is_running() {
	attempt 60 service "$1" status
}

# control SCRIPT COMMAND: as service(8), which fails with $absent set if the node lacks the script or has it switched off.
control() {
	result=0
	attempt 60 service "$1" "$2" || result=$?
	case $said in
	*"does not exist in"* | *"Cannot '$2'"*) absent=yes result=1 ;;
	esac
	return "$result"
}

# change_daemon VERB SUBJECT: $did says what was done, if anything.
change_daemon() {
	did='' absent=''
	case "$1 $2" in
	"run "*) did=ran && attempt 60 sh -c "$2" ;;
	"restart sshd" | "reload sshd") did=reloaded reload_sshd_too=yes ;;
	# Its rc script would not wait for it to hand over its jobs.
	"restart sge_execd" | "reload sge_execd") ! pgrep -U root -x sge_execd >/dev/null || { did=restarted && attempt 60 sh /etc/muster/execd restart; } ;;
	"start "*) is_running "$2" || { did=started && control "$2" start; } ;;
	"stop "*) ! attempt 60 service "$2" onestatus || { did=stopped && control "$2" onestop; } ;;
	"restart "*) did=restarted && control "$2" restart ;;
	"reload "*)
		did=reloaded
		control "$2" reload && return
		complaint=$said
		if is_running "$2"; then
			said=$complaint
			return 1
		fi
		did=started && control "$2" start
		;;
	esac
}

# update_daemons VERB...: do the steps of these kinds.
update_daemons() {
	[ -s "$state/todo" ] || return 0
	remaining=''
	while IFS=$tab read -r verb subject; do
		case " $* " in
		*" $verb "*) ! take_step || continue ;;
		esac
		remaining=$remaining$verb$tab$subject$newline
	done <"$state/todo"
	printf %s "$remaining" >"$state/todo"
}

# A step for a file or a rule that has gone is tried once, or it could never be got rid of.
is_still_wanted() {
	case $verb in start | stop) return 0 ;; esac
	grep -qF "$verb$tab$subject$tab" "$state/rules" || grep -qxF "${subject}_enable=YES" /etc/rc.conf.local
}

# take_step fails if the step is still to do.
take_step() {
	case $verb:$fresh in
	re*:*" $subject "*) return 0 ;;
	esac
	if [ "$verb" = stop ] && grep -q "^${subject}_enable=YES" /etc/rc.conf.local; then
		return 0
	elif [ "$verb" = stop ] && runs_a_job; then
		tell busy "$subject" "not stopped, since a job is running"
		leave_pending busy
		return 1
	elif change_daemon "$verb" "$subject"; then
		[ -z "$did" ] || tell "$did" "$subject"
		case $did in *started) fresh="$fresh $subject " ;; esac
	elif [ -n "$absent" ]; then
		# rc passes over these too, as when an image has no Ganglia.
		[ "$verb" = start ] || tell skipped "$subject" "not $did, since the node lacks that service or has it switched off"
	elif ! is_still_wanted; then
		tell skipped "$subject" "cannot $verb it, and no rule asks to try again: $said"
	else
		tell failed "$subject" "cannot $verb it: $said"
		leave_pending failed
		return 1
	fi
}

# The daemons that this run has started, which need no restart.
fresh=''
