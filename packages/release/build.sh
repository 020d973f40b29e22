#!/bin/sh
# usage: build.sh DIR
# Writes muster's Debian package and its FreeBSD package into DIR. bin/muster must be built.

set -eu
umask 022
mkdir -p "$1"
out=$(realpath "$1")
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

stage=$work/debian
sh packages/release/install.sh bin/muster bin/muster "$stage/usr"
find "$stage/usr/share/man" -type f -exec gzip -9n {} +
mv "$stage/usr/share/doc/muster/LICENSE" "$stage/usr/share/doc/muster/copyright"
mv "$stage/usr/share/zsh/site-functions" "$stage/usr/share/zsh/vendor-completions"
mkdir "$stage/DEBIAN"
{
	cat <<END
Package: muster
Version: $(bin/muster version | cut -d' ' -f2)
Architecture: $(dpkg --print-architecture)
Maintainer: The muster authors <root@localhost>
Section: admin
Priority: optional
Depends: libarchive-tools
Recommends: munge, chrony
Suggests: dnsmasq, nfs-ganesha-vfs, rpcbind, gridengine-master, gridengine-client, ganglia-monitor, gmetad, nagios4-core, monitoring-plugins-basic, ipmitool, powerman, conserver-server, bacula
Description: provision and run a FreeBSD compute cluster
END
	sed 's/^/ /' packages/release/port/pkg-descr
} >"$stage/DEBIAN/control"
dpkg-deb --root-owner-group --build "$stage" "$out"

PACKAGES=$out CROSS_CACHE=$work/cross sh packages/build.sh muster
