#!/bin/sh
# usage: sh /etc/muster/submit-host
# Gives a login node the files that qsub and the other clients need. No execd runs here to write them.

set -eu
umask 022
sge_execd_qmaster='' sge_execd_security=none
# shellcheck source=/dev/null
. /etc/rc.conf.local

common=/var/db/sge/default/common programs=/usr/local/sge/bin
[ "$(uname)" = FreeBSD ] || common=/var/lib/gridengine/default/common programs=/usr/sbin
spool=/var/spool/gridengine/qmaster

# replace FILE, at once, since users may be submitting.
replace() {
	cat >"$common/$1.new"
	mv "$common/$1.new" "$common/$1"
}

mkdir -p "$common"
echo "$sge_execd_qmaster" | replace act_qmaster
replace bootstrap <<END
admin_user sgeadmin
default_domain none
ignore_fqdn true
spooling_method classic
spooling_lib libspoolc
spooling_params $common;$spool
binary_path $programs
qmaster_spool_dir $spool
security_mode $sge_execd_security
listener_threads 2
worker_threads 2
scheduler_threads 1
END
ln -sf /etc/muster/sge_request "$common/sge_request"

# qacct and muster look for the head's records where the head has them.
for link in "$common/accounting" "$common/submissions" "$common/losses" "$spool/messages"; do
	mounted=$(sed -n "s/^${link##*/} //p" /etc/muster/job-records | tail -n 1)
	if [ -n "$mounted" ]; then
		mkdir -p "${link%/*}"
		ln -sf "$mounted" "$link"
	elif [ -L "$link" ]; then
		rm "$link"
	fi
done
