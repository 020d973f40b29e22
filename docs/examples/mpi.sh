#!/bin/sh
# usage: qsub -pe mpi SLOTS mpi.sh openmpi|mpich PROGRAM [ARGUMENT...]
#$ -cwd -j y -o mpi.out
#$ -l h_rt=0:10:00

set -e
# shellcheck source=/dev/null
. /etc/profile.d/use.sh
use "$1"
shift
# mpirun learns the nodes from the scheduler. It needs no host file and no ssh.
mpirun -np "$NSLOTS" "$@"
