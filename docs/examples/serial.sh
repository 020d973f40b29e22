#!/bin/sh
# One slot. Lines that start with #$ are options of qsub.
#$ -cwd -j y -o serial.out
#$ -l h_rt=0:10:00,h_vmem=256M

set -e
# $TMPDIR is on the node, and is deleted when the job ends.
seq 1000 >"$TMPDIR/numbers"
awk '{ sum += $1 } END { print "the sum is", sum }' "$TMPDIR/numbers"
