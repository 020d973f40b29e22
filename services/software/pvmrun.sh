#!/bin/sh
# usage: pvmrun PROGRAM [ARGUMENT...]
#
# Runs a PVM program in a virtual machine of the job's nodes. The scheduler starts
# the other nodes' daemons, so it accounts for their tasks and ends them with the job.
#
# This is not the environment's start_proc_args, since a failure there, such as
# an image with no PVM, would let any user put the queue in error.

set -eu

# The master daemon calls this script as its rsh: HOST [-n] COMMAND...
if [ -n "${PVMRUN_AS_RSH-}" ]; then
	host=$1
	shift
	[ "$1" != -n ] || shift
	# -f keeps the daemon from detaching from the scheduler. It waits for the end of its input.
	exec qrsh -inherit -nostdin -V "$host" "env -u PVMRUN_AS_RSH PVM_TMP=\$TMPDIR $* -f </dev/null"
fi

if [ $# -eq 0 ] || [ -z "${PE_HOSTFILE-}" ]; then
	echo "usage, in a job with -pe pvm N: pvmrun PROGRAM [ARGUMENT...]" >&2
	exit 2
fi
if ! PVM_DPATH=$(command -v pvmd); then
	echo "pvmrun: $(uname -n) has no pvmd" >&2
	exit 1
fi

# With its files in the job's own directory, two jobs of one user on a node stay apart.
export PVM_DPATH PVM_TMP="$TMPDIR" PVM_RSH="$0"
awk -v path="$PWD:$PATH" -v directory="$PWD" '!seen[$1]++ { print $1, "ep=" path, "wd=" directory }' "$PE_HOSTFILE" >"$TMPDIR/pvm-hosts"

trap 'echo halt | pvm >/dev/null 2>&1 || true' EXIT
# The console starts the master, and takes commands once it has tried every host.
echo conf | PVMRUN_AS_RSH=yes pvm "$TMPDIR/pvm-hosts" >"$TMPDIR/pvm-start" 2>&1 || true
if ! grep -q "^$(($(wc -l <"$TMPDIR/pvm-hosts"))) host" "$TMPDIR/pvm-start"; then
	echo "pvmrun: not every node joined the virtual machine:" >&2
	cat "$TMPDIR/pvm-start" "$TMPDIR"/pvml.* >&2
	exit 1
fi
"$@"
