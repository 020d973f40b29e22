#!/bin/sh
# Install diskprep under a root folder: sh install.sh IMAGE_ROOT
set -eu

root=${1:?usage: sh install.sh IMAGE_ROOT}
here=$(dirname "$0")
libexec=$root/usr/local/libexec/diskprep

# The rc script goes in /etc/rc.d because rc reads packages' scripts only
# after the local file systems are mounted.
umask 022
mkdir -p "$root/etc/rc.d" "$root/localscratch" "$libexec"
install -m 555 "$here/rc.d/diskprep" "$root/etc/rc.d/"
install -m 444 "$here"/libexec/* "$libexec/"
