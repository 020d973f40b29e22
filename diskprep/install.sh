#!/bin/sh
# Install diskprep under a root directory: sh install.sh IMAGE_ROOT
set -eu

root=${1:?usage: sh install.sh IMAGE_ROOT}
here=$(dirname "$0")
prefix=${DISKPREP_PREFIX:-/usr/local}
libexec=$root$prefix/libexec/diskprep

# The rc script goes in /etc/rc.d because rc reads packages' scripts only
# after the local file systems are mounted.
umask 022
mkdir -p "$root/etc/rc.d" "$root/localscratch" "$libexec"
sed "s|/usr/local|$prefix|" "$here/rc.d/diskprep" >"$root/etc/rc.d/diskprep"
chmod 755 "$root/etc/rc.d/diskprep"
install -m 444 "$here"/libexec/* "$libexec/"
for program in reboot.mbr reboot.efi; do
	bytes=$(awk -f "$here/boot/unhex.awk" "$here/boot/$program.hex")
	# shellcheck disable=SC2059 # the format is the data
	printf "$bytes" >"$libexec/$program"
done
