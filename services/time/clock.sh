# shellcheck shell=sh
# Sourced by configure: sets the clock of a node that booted before the site served time.
# Early in a boot /var is read-only, and rc does this later.

if [ -x /etc/rc.d/ntpd ] && [ -w /var/run ] && ! pgrep -x ntpd >/dev/null; then
	service ntpdate start </dev/null >/dev/null || true
	service ntpd start </dev/null >/dev/null || echo "muster: ntpd did not start" >&2
fi
