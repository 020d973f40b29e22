# shellcheck shell=sh
# Sourced by configure: has a running sshd reread its configuration if it changed.

if ! cmp -s /etc/ssh/sshd_config /etc/ssh/sshd_config.read; then
	# Since 9.8, OpenSSH shuts out an address after a few refused logins or probes,
	# and here that is the head. An older sshd would not start with this setting.
	if /usr/sbin/sshd -G -f /dev/null -o PerSourcePenalties=no >/dev/null 2>&1; then
		echo 'PerSourcePenalties no' >/etc/ssh/sshd_config.newer
	fi
	# Early in a boot there is no copy yet, and no sshd.
	if [ -e /etc/ssh/sshd_config.read ] && [ -s /var/run/sshd.pid ]; then
		kill -HUP "$(cat /var/run/sshd.pid)" || true
	fi
	cp /etc/ssh/sshd_config /etc/ssh/sshd_config.read
fi
