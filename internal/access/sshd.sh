# shellcheck shell=sh
# Sourced by configure: has a running sshd read its settings again if they changed.

if ! cmp -s /etc/ssh/sshd_config /etc/ssh/sshd_config.read; then
	# Early in a boot there is no copy yet, and no sshd.
	if [ -e /etc/ssh/sshd_config.read ] && [ -s /var/run/sshd.pid ]; then
		kill -HUP "$(cat /var/run/sshd.pid)" || true
	fi
	cp /etc/ssh/sshd_config /etc/ssh/sshd_config.read
fi
