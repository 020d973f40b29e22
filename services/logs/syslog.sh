# shellcheck shell=sh
# Sourced by configure: has the syslogd of a running node read where the head is.

[ ! -s /var/run/syslog.pid ] || pkill -HUP -F /var/run/syslog.pid || true
