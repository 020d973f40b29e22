#!/bin/sh
# usage: sh configure ADDRESS
#
# Fills a node's /etc from the folder that this script stands in. A node runs it
# early in every boot, with only /etc writable, and may run it again at any time.
#
#   nodes/A.B.C    a line for each node of that /24: address, name, profile, host key
#   profiles/P/    rc.conf and fstab of like nodes, and their overlays' names
#   common/        files for every node's /etc
#   overlays/O/    the admin's files for /etc, of "all", a group or one node
#   health/        the image and the memory that each node should have
#
# Last it sources /etc/muster/configure.d/*.sh, which may use $name, $address and $conf.

set -eu
umask 022
conf=${0%/*}
address=$1

# lay DIR: copy a tree into /etc, with its modes.
lay() {
	[ ! -d "$1" ] || cp -Rpf "$1/." /etc/
}

# extend FILE: print FILE as the image had it, then standard input.
extend() {
	[ -e "$1.image" ] || cp -p "$1" "$1.image"
	cat "$1.image" -
}

name=
while read -r listed listed_name profile host_key; do
	if [ "$listed" = "$address" ]; then
		name=$listed_name
		break
	fi
done <"$conf/nodes/${address%.*}"
if [ -z "$name" ]; then
	echo "muster: the site has no node at $address" >&2
	exit 1
fi

lay "$conf/common"
{
	echo "hostname=$name"
	cat "$conf/profiles/$profile/rc.conf"
} >/etc/rc.conf.local
echo "$address	$name" >>/etc/hosts
extend /etc/fstab <"$conf/profiles/$profile/fstab" >/etc/fstab.new
mv /etc/fstab.new /etc/fstab
(
	umask 077
	printf '%s\n' '-----BEGIN OPENSSH PRIVATE KEY-----' "$host_key" '-----END OPENSSH PRIVATE KEY-----' \
		>/etc/ssh/ssh_host_ed25519_key
)

while read -r overlay; do
	lay "$conf/overlays/$overlay/etc"
done <"$conf/profiles/$profile/overlays"
lay "$conf/overlays/$name/etc"

for hook in /etc/muster/configure.d/*.sh; do
	# shellcheck source=/dev/null
	[ ! -f "$hook" ] || . "$hook"
done
