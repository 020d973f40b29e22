#!/bin/sh
# usage: sushy-tools.sh
# Prints the directory of sushy-emulator, the tests' Redfish BMC, which it installs into the cache on first use.

set -eu
requirements=$(dirname "$0")/sushy-tools.txt
dir=${XDG_CACHE_HOME:-$HOME/.cache}/muster/tools/sushy-tools
if ! cmp -s "$requirements" "$dir/installed"; then
	echo "Installing sushy-tools into $dir" >&2
	python3 -m venv --clear "$dir"
	"$dir/bin/pip" install --quiet --disable-pip-version-check --no-compile --requirement "$requirements" >&2
	cp "$requirements" "$dir/installed"
fi
echo "$dir/bin"
