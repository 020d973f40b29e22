#!/bin/sh
# usage: qrsh -cwd sh build.sh openmpi|mpich
# Compiles on a node, since the head may run another system.

set -e
# shellcheck source=/dev/null
. /etc/profile.d/use.sh
use "$1"
mpicc -o "hello-$1" src/hello-mpi.c
