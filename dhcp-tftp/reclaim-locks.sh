#!/bin/sh
# usage: reclaim-locks.sh NODECONF HEAD_NAME
#
# Tells every node that the NFS server has started, so that it asks for its locks again.
# statd's own list will not do: nfs-ganesha takes the nodes off it as it stops.

set -eu
records=/var/lib/nfs/muster
mkdir -p "$records/sm" "$records/sm.bak"
find "$1/nodes" -type f -exec cut -d' ' -f1 {} + | awk -v dir="$records/sm.bak" -v head="$2" '{
	file = dir "/" $1
	printf "0100007f 000186b5 00000004 00000010 %032d %s %s\n", 0, $1, head >file
	close(file)
}'
exec sm-notify -f -n -m 1 -P "$records"
