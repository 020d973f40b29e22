# shellcheck shell=sh
# Sourced by configure: opens a login node to every user, and has a running sshd reread its configuration if it changed.

# AllowUsers lines add up, so this one widens that of sshd_config.
if grep -qx muster_ssh_users=all /etc/rc.conf.local; then
	echo 'AllowUsers *' >/etc/ssh/sshd_config.role
else
	: >/etc/ssh/sshd_config.role
fi

if ! cat /etc/ssh/sshd_config /etc/ssh/sshd_config.role | cmp -s - /etc/ssh/sshd_config.read; then
	# Since 9.8, OpenSSH shuts out an address after a few refused logins or probes,
	# and here that is the head. An older sshd would not start with this setting.
	if /usr/sbin/sshd -G -f /dev/null -o PerSourcePenalties=no >/dev/null 2>&1; then
		echo 'PerSourcePenalties no' >/etc/ssh/sshd_config.newer
	fi
	# Early in a boot there is no copy yet, and no sshd.
	if [ -e /etc/ssh/sshd_config.read ] && [ -s /var/run/sshd.pid ]; then
		kill -HUP "$(cat /var/run/sshd.pid)" || true
	fi
	cat /etc/ssh/sshd_config /etc/ssh/sshd_config.role >/etc/ssh/sshd_config.read
fi
