# shellcheck shell=sh
# usage: prepare | pause | switch KEY | resume
#
# The steps of a change of the MUNGE key on one node. The head finishes each on every node before it begins the next.
# An execd refuses a parallel job's task that comes with another key, which fails the job. If execd is down, qrsh
# tries for a minute, each time with a new credential. So no execd runs while two nodes may have different keys.
#
# If the head goes silent, the node takes whichever key the head then serves, and starts execd by itself.

set -eu
hook=/etc/muster/configure.d/munge-key.sh
paused=/etc/muster/execd.paused # holds the pid of the last step

is_last_step() { [ "$(cat $paused 2>/dev/null)" = $$ ]; }

resume() {
	sh /etc/muster/execd restart
	rm -f $paused
}

# The second sleep lets the other nodes take their key too.
resume_if_abandoned() {
	echo $$ >$paused
	{
		sleep 30
		is_last_step || exit 0
		/usr/libexec/muster/fetch-settings || true
		sleep 10
		! is_last_step || resume
	} </dev/null >/dev/null 2>&1 &
}

case $1 in
prepare)
	[ -e $hook ] || /usr/libexec/muster/fetch-settings
	;;
pause)
	# Only root's oldest is the daemon: a job's shepherd has its name too, until it has started.
	if execd=$(pgrep -o -U root -x sge_execd); then
		resume_if_abandoned
		kill -TERM "$execd"
		waited=0
		while kill -0 "$execd" 2>/dev/null; do
			[ "$((waited += 1))" -ne 80 ] || kill -KILL "$execd" || true
			sleep 0.1
		done
	elif [ -e $paused ]; then
		resume_if_abandoned
	fi
	;;
switch)
	[ ! -e $paused ] || resume_if_abandoned
	key=/etc/local/munge/munge.key
	(umask 077 && printf %s "$2" >$key.new)
	mv $key.new $key
	# shellcheck source=services/munge/munge-key.sh
	. $hook
	;;
resume)
	if [ -e $paused ]; then
		resume_if_abandoned
		resume
	fi
	;;
esac
