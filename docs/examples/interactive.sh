#!/bin/sh
# usage: sh interactive.sh [COMMAND...]
# A shell, or one command, on a node: two slots for half an hour. It waits its turn if the cluster is full.

exec qrsh -now no -pe smp 2 -l h_rt=0:30:00 "$@"
