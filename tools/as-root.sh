#!/bin/sh
# usage: as-root.sh COMMAND...
# Runs a command as root, through sudo if need be, with the caller's Go and settings for muster.

PATH=$PATH:/usr/sbin:/sbin
[ "$(id -u)" -ne 0 ] || exec env "$@"
echo "This needs root, so it runs through sudo: $*" >&2
exec sudo --preserve-env=FREEBSD_SETS,MUSTER_LAB,GOPROXY env "PATH=$PATH" "$@"
