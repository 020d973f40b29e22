# shellcheck shell=sh
# Sourced by configure: /var may be RAM. The node's hourly newsyslog has the
# system's own logs already, and gets execd's, which execd opens anew for each line.

if [ -d /etc/newsyslog.conf.d ] && grep -q '^sgeadmin:' /etc/passwd; then
	echo '/var/spool/gridengine/execd/*/messages sgeadmin:sgeadmin 644 3 1000 * BGNZ' >/etc/newsyslog.conf.d/muster.conf
fi
