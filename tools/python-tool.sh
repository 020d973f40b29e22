#!/bin/sh
# usage: python-tool.sh NAME
# Prints the bin directory of a virtual environment with what NAME.txt lists, which it makes in the cache on first use.

set -eu
requirements=$(dirname "$0")/$1.txt
dir=${XDG_CACHE_HOME:-$HOME/.cache}/muster/tools/$1
if ! cmp -s "$requirements" "$dir/installed"; then
	echo "Installing $1 into $dir" >&2
	python3 -m venv --clear "$dir"
	"$dir/bin/pip" install --quiet --disable-pip-version-check --requirement "$requirements" >&2
	cp "$requirements" "$dir/installed"
fi
echo "$dir/bin"
