#!/bin/sh
# usage: make-cell SGE_ROOT TOOLS HEAD
# Readies the default cell of Debian's Grid Engine for muster. A cell that exists is kept.

set -eu
umask 022
export SGE_ROOT="$1" SGE_CELL=default LD_LIBRARY_PATH="$2"
tools=$2
common=$SGE_ROOT/default/common
spool=/var/spool/gridengine/qmaster

if [ ! -e "$common/bootstrap" ] || [ -e "$common/unfinished" ]; then
	mkdir -p "$common" "$spool/job_scripts"
	: >"$common/unfinished"
	cat >"$common/bootstrap" <<END
admin_user sgeadmin
default_domain none
ignore_fqdn true
spooling_method classic
spooling_lib libspoolc
spooling_params $common;$spool
binary_path /usr/sbin
qmaster_spool_dir $spool
security_mode none
listener_threads 2
worker_threads 2
scheduler_threads 1
END
	echo "$3" >"$common/act_qmaster"
	chown -R sgeadmin:sgeadmin "$SGE_ROOT/default" "$spool"
	"$tools/spoolinit" classic libspoolc "$common;$spool" init
	"$tools/spooldefaults" configuration /usr/share/gridengine/default-configuration
	"$tools/spooldefaults" complexes "$SGE_ROOT/util/resources/centry"
	"$tools/spooldefaults" usersets "$SGE_ROOT/util/resources/usersets"
	"$tools/spooldefaults" managers root sgeadmin
	chown -R sgeadmin:sgeadmin "$SGE_ROOT/default" "$spool"
	rm "$common/unfinished"
fi

# Nodes know each other by DNS, with a domain; the head knows them without.
sed -i 's/^ignore_fqdn.*/ignore_fqdn true/' "$common/bootstrap"
echo "$3" >"$common/act_qmaster"
