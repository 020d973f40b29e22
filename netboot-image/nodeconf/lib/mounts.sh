# shellcheck shell=sh disable=SC2154
# Part of configure: makes a running node's NFS mounts match its fstab.
# Nothing is unmounted by force, or while a job runs.
#
# $state/fstab has the lines as they were mounted.

# list_mounts asks no server, so a dead one cannot hang it.
list_mounts() {
	if [ -e /proc/self/mounts ]; then
		cut -d ' ' -f 2 /proc/self/mounts
	else
		mount -t nfs | cut -d ' ' -f 3
	fi
}

# is_mounted PATH
is_mounted() {
	case $mounted in *"$newline$1$newline"*) return 0 ;; esac
	# The kernel lists a mount by the path without its symbolic links.
	attempt 10 realpath "$1" || return 1
	case $mounted in *"$newline${said% }$newline"*) return 0 ;; esac
	return 1
}

# hold_execd: no job may start between the look for one and the last mount. execd's messages wait meanwhile.
held=''
hold_execd() {
	[ -z "$held" ] || return 0
	trap release_execd EXIT
	trap 'exit 1' HUP INT PIPE TERM
	held=$(pgrep -o -U root -x sge_execd) || return 0
	kill -STOP "$held" || true
}

release_execd() {
	[ -z "$held" ] || kill -CONT "$held" || true
	held=''
}

# drop_mount SOURCE PATH OPTIONS
drop_mount() {
	if ! is_mounted "$2"; then
		# One whose server was down at boot is still trying.
		pkill -f "^mount_nfs.* $1 $2\$" || true
		return 0
	elif [ "${MUSTER_PUSH-}" != changes ]; then
		tell busy "$2" "still mounted from $1, since only muster push unmounts"
	elif hold_execd && runs_a_job; then
		release_execd
		tell busy "$2" "still mounted from $1, since a job is running"
	elif attempt 20 umount "$2"; then
		mounted=$newline$(list_mounts)$newline
		tell unmounted "$2"
		return 0
	else
		tell busy "$2" "still mounted from $1: $said"
	fi
	leave_pending busy
	staying="$staying $2/ "
	printf '%s %s nfs %s\n' "$@" >>"$work/fstab"
}

# add_mount SOURCE PATH OPTIONS
add_mount() {
	case $staying in *" $2/ "*) return 0 ;; esac
	if is_mounted "$2"; then
		:
	elif [ "${staying#*" $2/"}" != "$staying" ]; then
		tell busy "$2" "not mounted, since it would hide a mount that is still in use"
		return 0
	elif ! attempt 10 mkdir -p "$2"; then
		tell boot "$2" "the image that the node runs lacks this mount point"
		leave_pending mount
		return 0
	elif attempt 30 mount -t nfs -o "$(in_foreground "$3")" "$1" "$2"; then
		tell mounted "$2"
	else
		tell failed "$2" "cannot mount $1: $said"
		leave_pending failed
		# What was there before is better than nothing.
		# shellcheck disable=SC2046 # Three words.
		set -- $(awk -v path="$2" '$2 == path { print $1, $2, $4; exit }' "$state/fstab") "$@"
		[ $# -eq 6 ] && [ "$1 $3" != "$4 $6" ] && attempt 30 mount -t nfs -o "$(in_foreground "$3")" "$1" "$2" || return 0
		tell mounted "$2" "from $1, as before"
		set -- "$1" "$2" "$3"
	fi
	printf '%s %s nfs %s\n' "$@" >>"$work/fstab"
}

# keep_mount SOURCE PATH OPTIONS: one that is missing is a fault of the node's or the server's, and no setting that the node lacks.
keep_mount() {
	printf '%s %s nfs %s\n' "$@" >>"$work/fstab"
	[ "${MUSTER_PUSH-}" = changes ] && ! is_mounted "$2" || return 0
	if pgrep -f "^mount_nfs.* $1 $2\$" >/dev/null; then
		tell skipped "$2" "the node has waited for $1 since it booted"
	elif attempt 30 mount -t nfs -o "$(in_foreground "$3")" "$1" "$2"; then
		tell mounted "$2"
	else
		tell skipped "$2" "it is not mounted, and $1 cannot be: $said"
	fi
}

# in_foreground OPTIONS: a push tries once, and says what became of it.
in_foreground() {
	IFS=,
	for option in $1; do
		case $option in
		bg | bgnow | failok | late) ;;
		*) printf '%s,' "$option" ;;
		esac
	done
	echo retrycnt=1
}

update_mounts() {
	awk -f "$conf/lib/mounts.awk" table=old "$state/fstab" table=new /etc/fstab >"$work/steps"
	if awaits_boot net && grep -qv '^keep_mount' "$work/steps"; then
		tell boot mounts "they may need the node's new networks, so they stay as they are"
		leave_pending mount
		return 0
	fi
	mounted=$newline$(list_mounts)$newline staying=''
	: >"$work/fstab"
	perform <"$work/steps"
	release_execd
	print_file "$work/fstab" >"$state/fstab"
}
