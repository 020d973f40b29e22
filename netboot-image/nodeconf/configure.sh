#!/bin/sh
# usage: sh configure ADDRESS
#
# Fills a node's /etc from the directory that holds this script. A node runs it
# early in every boot, with only /etc writable, and may run it again at any time.
#
#   nodes/A.B.C    a line for each node of that /24: address, name, profile, host key
#   settings/A.B.C lines of rc.conf for single nodes, each behind the node's address
#   profiles/P/    rc.conf, fstab and etc/ of similar nodes, and their overlays' names
#   common/        files for every node's /etc
#   overlays/O/    the admin's files for /etc, of "all", a group or one node
#   health/        the image and the memory that each node should have
#
# Last it sources /etc/muster/configure.d/*.sh, which may use $name, $address and $conf.

set -eu
umask 022
conf=${0%/*}
address=$1

# copy_tree FROM TO: copy a tree's files, with their modes. A directory that exists keeps its own mode.
copy_tree() {
	[ -d "$1" ] || return 0
	[ -d "$2" ] || mkdir -m 755 "$2"
	# sh has no local variables, so the files are appended to the two arguments.
	for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
		if [ -d "$entry" ]; then
			copy_tree "$entry" "$2/${entry##*/}"
		elif [ -f "$entry" ]; then
			set -- "$@" "$entry"
		fi
	done
	to=$2
	shift 2
	[ $# -eq 0 ] || cp -pf "$@" "$to/"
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

copy_tree "$conf/common" /etc
copy_tree "$conf/profiles/$profile/etc" /etc
{
	echo "hostname=$name"
	cat "$conf/profiles/$profile/rc.conf"
	[ ! -f "$conf/settings/${address%.*}" ] || awk -v address="$address" '$1 == address { print substr($0, length(address) + 2) }' "$conf/settings/${address%.*}"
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
	copy_tree "$conf/overlays/$overlay/etc" /etc
done <"$conf/profiles/$profile/overlays"
copy_tree "$conf/overlays/$name/etc" /etc

for hook in /etc/muster/configure.d/*.sh; do
	# shellcheck source=/dev/null
	[ ! -f "$hook" ] || . "$hook"
done
