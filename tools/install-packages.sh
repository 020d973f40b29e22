#!/bin/sh
# usage: install-packages.sh LIST...
# Installs the Debian packages of tools/debian/LIST.list that are missing. The lab
# runs their daemons itself, so none but chrony is started or left enabled on this machine.
# The LIST "test" is every list but those for cross-building and for the long tests.

set -eu
here=$(dirname "$0")
if ! command -v dpkg-query >/dev/null; then
	echo "This is no Debian-family machine: install what $here/debian lists yourself." >&2
	exit 0
fi

missing=
for list in "$here"/debian/*.list; do
	name=$(basename "$list" .list)
	case " $* " in
	*" $name "*) ;;
	*" test "*) case $name in packages | long) continue ;; esac ;;
	*) continue ;;
	esac
	while read -r package _; do
		case $package in '' | '#'*) continue ;; esac
		[ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing="$missing $package"
	done <"$list"
done
[ -n "$missing" ] || exit 0
[ "$(id -u)" -eq 0 ] || exec sh "$here/as-root.sh" sh "$0" "$@"

enabled_units() {
	[ ! -d /run/systemd/system ] || systemctl list-unit-files --state=enabled,generated --type=service,socket --no-legend | cut -d' ' -f1
}

echo "Installing, without starting their services:$missing" >&2
before=$(enabled_units)
policy=/usr/sbin/policy-rc.d
if [ ! -e "$policy" ]; then
	trap 'rm -f "$policy"' EXIT
	trap 'exit 1' INT TERM
	printf '#!/bin/sh\nexit 101\n' >"$policy"
	chmod 755 "$policy"
fi
apt-get -qq update
# shellcheck disable=SC2086 # A list of words.
DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends $missing >&2
enabled_units | grep -vxF "$before" | grep -v '^chrony' | xargs -r systemctl disable
# chrony's package removes any other time daemon, so it has to take over.
case " $missing " in *" chrony "*) [ ! -d /run/systemd/system ] || systemctl start chrony ;; esac
