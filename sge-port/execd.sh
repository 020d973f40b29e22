#!/bin/sh
# usage: sh /etc/muster/execd restart
# Restarts this node's execd. Jobs go on running, and the new execd adopts them.

if [ "${1-}" != restart ]; then
	echo "usage: sh $0 restart" >&2
	exit 2
fi
if grep -qsx munge /etc/muster/security-mode && ! pgrep -x munged >/dev/null && ! service munged start </dev/null >/dev/null; then
	echo "munged does not start, so execd is left as it is; does this node's image have the package munge?" >&2
	exit 1
fi
# On TERM, execd first starts what it has accepted. A hung one needs KILL.
# Only root's oldest is the daemon: a job's shepherd has its name too, until it has started.
for signal in TERM KILL; do
	pkill "-$signal" -o -U root -x sge_execd || break
	tries=0
	while pgrep -U root -x sge_execd >/dev/null && [ "$((tries += 1))" -le 40 ]; do
		sleep 0.2
	done
done
service sge_execd start </dev/null >/dev/null
