# shellcheck shell=sh
# Sourced by configure: restarts a running munged if its key changed.

munge_key=/etc/local/munge/munge.key
munge_pid_file=/var/run/munge/munged.pid
munge_key_sum=$(cksum <$munge_key)
munge_key_read=
[ ! -e $munge_key.read ] || read -r munge_key_read <$munge_key.read
if [ "$munge_key_sum" != "$munge_key_read" ]; then
	# A node that booted without this hook has no record, and goes by the key's age.
	if [ -s $munge_pid_file ] && { [ -n "$munge_key_read" ] || [ -n "$(find $munge_key -newer $munge_pid_file)" ]; }; then
		# KILL leaves the socket, so clients try again for two seconds. After TERM they would fail at once.
		tries=0
		while pkill -KILL -F $munge_pid_file -x munged && [ "$((tries += 1))" -le 100 ]; do
			sleep 0.05
		done
		service munged start </dev/null >/dev/null
	fi
	(umask 077 && echo "$munge_key_sum" >$munge_key.read)
fi
