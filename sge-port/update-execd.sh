# shellcheck shell=sh
# Sourced by configure: restarts a running execd if the site has switched MUNGE on or off. Jobs go on.

read -r wanted_security </etc/muster/security-mode
execd_security=none
[ ! -e /etc/muster/security-mode.read ] || read -r execd_security </etc/muster/security-mode.read
if [ "$wanted_security" != "$execd_security" ]; then
	if pgrep -U root -x sge_execd >/dev/null; then
		sh /etc/muster/execd restart
	fi
	echo "$wanted_security" >/etc/muster/security-mode.read
fi
