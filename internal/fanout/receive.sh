#!/bin/sh
# The node's half of "muster copy": receive.sh DEST NAME <ARCHIVE
#
# The archive holds the source as "item", then an empty file "complete". NAME is
# the source's own name, used if DEST is a directory. Everything is unpacked and checked
# beside its place before anything is renamed into it.
set -eu

refuse() {
	printf '%s\n' "$1" >&2
	exit 1
}

# walk ACTION NEW OLD: run ACTION on each piece that one rename can put in place.
walk() {
	if [ -d "$2" ] && [ ! -L "$2" ] && [ -d "$3" ]; then
		for entry in "$2"/* "$2"/.[!.]* "$2"/..?*; do
			if [ -e "$entry" ] || [ -L "$entry" ]; then
				walk "$1" "$entry" "$3/${entry##*/}"
			fi
		done
	else
		"$1" "$2" "$3"
	fi
}

check() {
	if [ -d "$1" ] && [ ! -L "$1" ]; then
		if [ -e "$2" ] || [ -L "$2" ]; then
			refuse "$2 is not a directory"
		fi
	elif [ -d "$2" ] && ! { [ -L "$1" ] && [ -L "$2" ]; }; then
		refuse "$2 is a directory"
	fi
}

place() {
	# mv would follow an old link to a directory.
	if [ -L "$2" ] && [ -d "$2" ]; then
		rm "$2"
	fi
	mv -f "$1" "$2"
}

case $1 in
/*) target=$1 ;;
*) target=./$1 ;;
esac
if [ -d "$target" ]; then
	target=${target%/}/$2
fi
directory=${target%/*}/
# An existing directory may be a file system of its own, as /etc is.
if [ -d "$target" ]; then
	directory=$target/
fi
[ -d "$directory" ] || refuse "there is no directory $directory"

stage=$(mktemp -d "$directory.muster-copy.XXXXXX")
trap 'chmod -R u+rwx "$stage"; rm -rf "$stage"' EXIT
trap 'exit 1' HUP INT PIPE TERM
tar -xmpof - -C "$stage"
[ -f "$stage/complete" ] || refuse "the transfer was cut short"
walk check "$stage/item" "$target"
walk place "$stage/item" "$target"
