#!/bin/sh
# usage: check_exports TABLE NAME ADDRESS
# A Nagios plugin: does the storage node export what the site mounts from it? TABLE has "NAME PATH" lines.

PATH=$PATH:/usr/sbin:/sbin
if ! listed=$(timeout 20 showmount -e "$3" 2>&1); then
	echo "CRITICAL - its mountd does not answer"
	exit 2
fi
missing=$(echo "$listed" | awk -v node="$2" 'FILENAME == "-" { exported[$1]; next } $1 == node && !($2 in exported) { printf " %s", $2 }' - "$1")
if [ -n "$missing" ]; then
	echo "CRITICAL - not exported:$missing. Run service muster_storage start on it"
	exit 2
fi
echo "OK - every export is there"
