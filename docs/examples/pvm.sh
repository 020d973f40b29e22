#!/bin/sh
# usage: qsub -pe pvm SLOTS pvm.sh
#$ -cwd -j y -o pvm.out
#$ -l h_rt=0:10:00

set -e
# shellcheck source=/dev/null
. /etc/profile.d/use.sh
cc -o hello-pvm src/hello-pvm.c -lpvm3
pvmrun ./hello-pvm
