#!/bin/sh
# stop.sh SESSION [GROUP]
#
# Send SIGTERM to each process group of a command's session, from a second login on the
# command's connection. csh gives each background job a group of its own; a daemon has left
# the session. GROUP has had its signal from sshd, and a second would cut its clean-up short.
#
# The exit status is 0 if nothing of the session is left without a signal.

session=$1
signalled=${2-}

# The session may have ended, and its number gone to another. So one of its processes must be
# a child of this connection's sshd, or have this connection in its environment.
is_ours() {
	# After a hang-up the parent is init, whose children are the node's daemons.
	if [ "$PPID" -gt 1 ] && pgrep -s "$session" -P "$PPID" >/dev/null; then
		return 0
	fi
	for member in $members; do
		case "$(ps eww -o command= -p "$member") " in
		*" SSH_CONNECTION=$SSH_CONNECTION "* | "SSH_CONNECTION=$SSH_CONNECTION "*) return 0 ;;
		esac
	done
	return 1
}

# 1 is init's session, and to pgrep 0 is this script's.
[ "$session" -gt 1 ] || exit 1
members=$(pgrep -s "$session") || [ $? -eq 1 ] || exit 1
groups=
for member in $members; do
	group=$(($(ps -o pgid= -p "$member") + 0))
	case " 0 1 $signalled $groups " in
	*" $group "*) ;;
	*) groups="$groups $group" ;;
	esac
done
[ -n "$groups" ] || exit 0
if ! is_ours; then
	# It may have ended meanwhile.
	pgrep -s "$session" >/dev/null && exit 1
	exit 0
fi
for group in $groups; do
	kill -s TERM -- "-$group" || ! pgrep -g "$group" >/dev/null || exit 1
done
