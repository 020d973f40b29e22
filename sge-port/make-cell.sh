#!/bin/sh
# usage: make-cell SGE_ROOT TOOLS DEFAULTS HEAD
#
# Readies the default cell of Debian's Grid Engine for muster. Debian's packages always begin a cell: under the name given
# to debconf, with a Berkeley DB spool that is missing if debconf was told no. If nobody has used that cell, one with
# classic spooling, which can be backed up while qmaster runs, takes its place. Any other cell is kept. No spool is deleted.

set -eu
umask 022
tools=$2 defaults=$3 head=$4
# shellcheck source=/dev/null
chosen=$([ ! -r "$defaults" ] || . "$defaults"; echo "${SGE_CELL:-default}")
export SGE_ROOT="$1" SGE_CELL=default LD_LIBRARY_PATH="$tools"
common=$SGE_ROOT/default/common
spool=/var/spool/gridengine/qmaster
database=/var/spool/gridengine/spooldb

# is_unused CELL: it is absent, or is the packages' and has never had a queue, a job or an execution host.
# The database's keys are plain text in its files and logs, and opening it would disturb a running qmaster.
is_unused() {
	[ -e "$SGE_ROOT/$1/common/bootstrap" ] || return 0
	grep -qx "spooling_params[[:space:]]*$database" "$SGE_ROOT/$1/common/bootstrap" && [ ! -s "$SGE_ROOT/$1/common/accounting" ] || return 1
	found=0
	LC_ALL=C grep -RqaP 'CQUEUE:|JOB:|EXECHOST:(?!global|template)' "$database" || found=$?
	[ "$found" = 1 ]
}

if [ "$chosen" != default ]; then
	if ! is_unused "$chosen"; then
		echo "$defaults names the cell $chosen, which is in use, and muster manages only the cell default." >&2
		echo "To keep it, stop gridengine-master, move $SGE_ROOT/$chosen into the place of $SGE_ROOT/default, and set SGE_CELL=default in that file and the new path in the cell's bootstrap." >&2
		exit 1
	fi
	systemctl stop gridengine-master
	sed -i --follow-symlinks 's/^\(export \)\{0,1\}SGE_CELL=.*/\1SGE_CELL=default/' "$defaults"
fi

if [ -e "$common/unfinished" ] || is_unused default; then
	systemctl stop gridengine-master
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
	echo "$head" >"$common/act_qmaster"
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
echo "$head" >"$common/act_qmaster"
