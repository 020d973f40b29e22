#!/bin/sh
# usage: sh configure ADDRESS
#
# Fills a node's /etc from the directory that holds this script. A node runs it
# early in every boot, with only /etc writable. Run again later, it also starts
# and restarts daemons, and mounts and unmounts, as far as the changes ask.
#
#   nodes/A.B.C     a line for each node of that /24: address, name, profile, host key
#   settings/A.B.C  lines of rc.conf for single nodes, each behind the node's address
#   rendered/A.B.C  what the overlays' templates give for each node
#   stamps/A.B.C    digests of all that each node should have
#   profiles/P/     rc.conf, fstab, etc/ and rules of similar nodes, and their overlays' names
#   common/         files for every node's /etc
#   overlays/O/     etc/ and rules: the admin's files, of "all", a group or one node
#   health/         the image and the memory that each node should have
#   lib/            the parts of this script
#
# A rule is a line of four fields, between tabs:
#
#   file|dir|own-dir  MODE    USER:GROUP  PATH    "dir" leaves one of the image's as it is
#   reload|restart    DAEMON  -           PATH    when that file changes
#   run               COMMAND -           PATH
#
# Once the files are in place it sources /etc/muster/configure.d/*.sh, which may use $name, $address and $conf.
#
# With MUSTER_PUSH set, it prints what it did for the head to read. If that is
# "changes", as from `muster push`, it ends early when nothing differs from its
# last run. Only then does it unmount, since other commands push to every node.

# shellcheck disable=SC2034 source-path=SCRIPTDIR
set -efu
umask 022
conf=$(cd "${0%/*}" && pwd)
address=$1
subnet=${address%.*}
# What one run leaves for the next. Like all of /etc, it lasts for one boot.
state=/etc/.muster
work=$state/work
tab='	'
newline='
'
cd /

. "$conf/lib/stamp.sh"
. "$conf/lib/files.sh"
. "$conf/lib/daemons.sh"
. "$conf/lib/mounts.sh"

# tell KIND SUBJECT [REASON]
tell() {
	if [ -n "${MUSTER_PUSH-}" ]; then
		printf 'muster-push\t%s\t%s\t%s\n' "$1" "$2" "${3-}"
	elif [ -n "${3-}" ]; then
		printf 'muster: %s: %s\n' "$2" "$3" >&2
	fi
}

# attempt SECONDS COMMAND...: run it, and set $said to its output, as one line.
# A daemon that it starts would keep a pipe open, and without --foreground would be killed.
attempt() {
	outcome=0 said=''
	timeout --foreground "$@" </dev/null >"$work/said" 2>&1 || outcome=$?
	[ ! -s "$work/said" ] || said=$(head -c 400 "$work/said" | tr -s '\t\n' '  ')
	[ "$outcome" -ne 124 ] || said="no end after $1 seconds"
	said=${said:-exit status $outcome}
	return "$outcome"
}

# print_file FILE: cat for a short file. A process costs more, at each boot of each node.
print_file() {
	while IFS= read -r printed || [ -n "$printed" ]; do
		printf '%s\n' "$printed"
	done <"$1"
}

# A job's shepherd has execd's name until it has started.
runs_a_job() {
	pgrep -x sge_shepherd >/dev/null || [ "$(pgrep -U root -x sge_execd | wc -l)" -gt 1 ]
}

# extend FILE: print FILE as the image had it, then standard input.
extend() {
	[ -e "$1.image" ] || cp -p "$1" "$1.image"
	cat "$1.image" -
}

# The stamp is read first, so that it is never newer than the files.
read_stamp
if [ "${MUSTER_PUSH-}" = changes ] && is_as_left; then
	tell_stamp
	exit 0
fi

read -r _ name profile host_key <<END
$(awk -v address="$address" '$1 == address { print; exit }' "$conf/nodes/$subnet")
END
if [ -z "$name" ]; then
	echo "muster: the site has no node at $address" >&2
	exit 1
fi

running=yes
[ -e /etc/fstab.image ] || running=
start_work
note_boot
stage_files
install_files
prepare_announcement

set +e
(
	set -e +f
	for hook in /etc/muster/configure.d/*.sh; do
		# shellcheck source=/dev/null
		[ ! -f "$hook" ] || . "$hook"
	done
)
status=$?
set -e

note_changes
if [ "$status" -ne 0 ]; then
	leave_pending hook
elif [ -n "$running" ]; then
	# A mount may need lockd, and a daemon may need a mount.
	update_daemons start
	update_mounts
	update_daemons stop restart reload run
fi
announce
tell_stamp
tell_changes
end_work
exit "$status"
