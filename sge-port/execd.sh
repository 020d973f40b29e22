#!/bin/sh
# usage: sh /etc/muster/execd restart
# Restarts this node's execd. Jobs go on running, and the new execd takes them up.

if [ "${1-}" != restart ]; then
	echo "usage: sh $0 restart" >&2
	exit 2
fi
if grep -qsx munge /etc/muster/security-mode && ! pgrep -x munged >/dev/null && ! service munged start </dev/null >/dev/null; then
	echo "munged does not start, so execd is left as it is; does this node's image have the package munge?" >&2
	exit 1
fi
# A hung execd ignores politer signals, and on those a sound one would end its jobs.
if pkill -KILL -x sge_execd; then
	tries=0
	while pgrep -x sge_execd >/dev/null && [ "$((tries += 1))" -le 50 ]; do
		sleep 0.2
	done
fi
service sge_execd start </dev/null >/dev/null
