#!/bin/sh
# The same script three times, told apart by $SGE_TASK_ID.
#$ -cwd -j y -o array.$TASK_ID.out
#$ -t 1-3
#$ -l h_rt=0:10:00

echo "$SGE_TASK_ID squared is $((SGE_TASK_ID * SGE_TASK_ID))"
