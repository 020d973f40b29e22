#!/bin/sh
# usage: demo.sh [SETS_DIR]
# A cluster's three daily jobs, in a lab: of namespace nodes, or with SETS_DIR of FreeBSD machines.

set -eu
cd "$(dirname "$0")/.."
PATH=$PWD/bin:$PATH
work=$(mktemp -d)
export MUSTER_LAB="$work/lab"
trap 'muster lab down && rmdir "$work"' EXIT
trap 'exit 1' INT TERM

say() { printf '\n# %s\n' "$*"; }

# show PROMPT COMMAND...: print a command as one would type it.
show() {
	printf '%s' "$1"
	shift
	for word; do
		case $word in
		*[!A-Za-z0-9_./:=@,-]*) printf " '%s'" "$word" ;;
		*) printf ' %s' "$word" ;;
		esac
	done
	echo
}
here() { show '$' "$@" && "$@"; }
admin() { show 'root@head#' "$@" && muster lab exec -- "$@"; }
user() { show 'demo@head$' "$@" && muster lab exec --user demo -- timeout 900 "$@"; }

if [ $# -eq 0 ]; then
	say "A lab: a head and two nodes. 'muster lab exec -- COMMAND' runs the head's commands below."
	here muster lab up --nodes 2
	set -- 02:00:00:00:00:2a
	slots=6 launch="mpirun.openmpi ./hello"
else
	say "A lab with a head and a FreeBSD image. 'muster lab exec -- COMMAND' runs the head's commands below."
	here muster lab up --nodes 0 --freebsd "$1" --packages "${PACKAGES:?}"
	set -- 02:00:00:00:00:2b 02:00:00:00:00:2c
	slots=4 launch="/usr/local/mpi/mpich/bin/mpiexec /usr/local/mpi/mpich/bin/mpi-hello"
fi

say "1. Blank hardware arrives and is powered on. Its MAC is all that muster needs."
here muster lab plug "$@"
admin addnode "$@" --rack 2 --cores 2
here muster lab wait
admin muster nodes --long

say "2. An ordinary user runs an MPI job across the nodes. The scheduler starts every rank."
if [ "$slots" -eq 6 ]; then
	muster lab exec --user demo -- sh -c 'cat >hello.c' <sge-port/mpi/testdata/hello.c
	user mpicc.openmpi -o hello hello.c
fi
printf '#!/bin/sh\n#$ -cwd -j y -o hello.out\n%s\n' "$launch" | muster lab exec --user demo -- sh -c 'cat >hello.sh'
user cat hello.sh
user qsub -sync y -pe mpi "$slots" hello.sh
user sort hello.out

say "MUNGE tells the scheduler who asks, so a user who poses as root is denied."
if user unshare -Ur qconf -am demo; then
	echo "The false claim was believed." >&2
	exit 1
fi

say "3. The admin runs a command on every node."
admin onallnodes uname -a
admin onallnodes -b df -h /var /tmp

say "The cluster at a glance: ssh, Grid Engine and Ganglia."
admin muster status

say "What Nagios finds. It checks by itself every two minutes; this script of the lab's asks now."
admin nagios-checks

say "Nothing of the lab stays."
here muster lab down
