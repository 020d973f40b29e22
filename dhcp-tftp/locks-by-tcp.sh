#!/bin/sh
# usage: locks-by-tcp.sh HEAD_ADDRESS
#
# Takes the lock manager's UDP port off rpcbind's list, once nfs-ganesha has put it there. With that port, Linux's
# rpcbind gives a node's kernel the head's first address, which is often the outside one, and a lock then hangs.
# Without it, the kernel asks for the TCP port alone, and keeps the address that it mounted.

set -eu
tries=0
until rpcinfo -T tcp "$1" nlockmgr 4 >/dev/null 2>&1; do
	pidof -q ganesha.nfsd
	[ "$((tries += 1))" -lt 300 ]
	sleep 0.1
done
rpcinfo -d -T udp nlockmgr 4
