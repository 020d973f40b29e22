#!/bin/sh
# usage: deb.sh PROGRAM DIR
# Writes the Debian package of a muster that was built for this machine into DIR.

set -eu
umask 022
program=$(realpath "$1") out=$2 here=$(dirname "$0")
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
chmod 755 "$stage"
mkdir -p "$out"

sh "$here/install.sh" "$program" "$program" "$stage/usr"
find "$stage/usr/share/man" -type f -exec gzip -9n {} +
mv "$stage/usr/share/doc/muster/LICENSE" "$stage/usr/share/doc/muster/copyright"
mv "$stage/usr/share/zsh/site-functions" "$stage/usr/share/zsh/vendor-completions"
mkdir "$stage/DEBIAN"
{
	cat <<END
Package: muster
Version: $("$program" version | cut -d' ' -f2)
Architecture: $(dpkg --print-architecture)
Maintainer: The muster authors <root@localhost>
Section: admin
Priority: optional
Depends: libarchive-tools, openssh-client
Recommends: munge, chrony, rsyslog, logrotate, cron
Suggests: exim4-daemon-light, bsd-mailx, dnsmasq, nfs-ganesha-vfs, rpcbind, gridengine-master, gridengine-client, ganglia-monitor, gmetad, rrdtool, nagios4-core, monitoring-plugins-basic, ipmitool, powerman, conserver-server, conserver-client, bacula-director-sqlite3, bacula-director, bacula-sd, bacula-fd, bacula-console
Description: provision and run a FreeBSD compute cluster
END
	sed 's/^/ /' "$here/port/pkg-descr"
} >"$stage/DEBIAN/control"
dpkg-deb -Zgzip --root-owner-group --build "$stage" "$out"
