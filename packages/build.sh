#!/bin/sh
# Cross-builds FreeBSD packages on Linux and prints their paths.
#
#	sh packages/build.sh [--keep] [NAME...]
#
# A recipe is a cross.sh beside a FreeBSD port in port/; NAME is the port's
# package name. With no NAME, every recipe that is not optional is built.
# --keep leaves the work tree, and goes on in one that an earlier run left.
# docs/packages.md has the recipe's contract.
set -eu

: "${XDG_CACHE_HOME:=$HOME/.cache}"
: "${FREEBSD_SETS:=$XDG_CACHE_HOME/muster/freebsd-sets}"
: "${PACKAGES:=$XDG_CACHE_HOME/muster/packages}"	# the finished NAME-VERSION.pkg files
: "${CROSS_CACHE:=$XDG_CACHE_HOME/muster/cross}"	# sysroots, distfiles, logs, builds by digest
: "${RECIPES:=$(dirname "$0")/..}"			# the tree that is searched for cross.sh
: "${DEBIAN_MIRROR:=}"					# by default, the one that apt uses
: "${JOBS:=$(nproc)}"
: "${LLVM:=19}"

# Part of every digest. Raise it when a change here alters what is in a package.
format=2

FRAMEWORK=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=packages/lib/common.sh
. "$FRAMEWORK/lib/common.sh"
# shellcheck source=packages/lib/toolchain.sh
. "$FRAMEWORK/lib/toolchain.sh"

# list_recipes prints "NAME DIRECTORY" for each recipe.
list_recipes() {
	find "$RECIPES" -name .git -prune -o -name cross.sh -print | sort | while read -r script; do
		RECIPE=${script%/*}
		echo "$(port_var PKGBASE) $RECIPE"
	done
}

select_recipe() {
	RECIPE=$(echo "$recipes" | sed -n "s|^$1 ||p")
	[ -n "$RECIPE" ] ||
		die "no recipe for '$1'; there are: $(echo "$recipes" | cut -d' ' -f1 | xargs)"
}

# recipe_setting prints a variable that cross.sh sets, such as depends.
recipe_setting() {
	sed -n "s/^$1=//p" "$RECIPE/cross.sh" | tr -d '"'
}

# recipe_digest covers the recipe, the FreeBSD version and the packages given as arguments.
recipe_digest() {
	{
		echo "$format $ABI $OSVERSION $LLVM"
		for dependency; do basename "$dependency"; done
		cd "$RECIPE"
		find -L cross.sh port -type f -exec sha256sum {} + | LC_ALL=C sort
	} | sha256sum | cut -c1-16
}

# build makes a package, after those that it depends on, and prints its path in the cache.
# It runs in a subshell, whose end releases the lock.
build() {
	name=$1
	select_recipe "$name"
	set --
	for dependency in $(recipe_setting depends); do
		built=$(set -e && build "$dependency")
		set -- "$@" "$built"
	done
	built=$CROSS_CACHE/built/$name-$(recipe_digest "$@").pkg
	exec 9>"$CROSS_CACHE/locks/$name"
	flock 9
	[ -f "$built" ] || compile "$@"
	publish
	echo "$built"
}

compile() {
	log=$CROSS_CACHE/logs/$name.log
	WRKDIR=$CROSS_CACHE/work/$name
	say "building $(port_var PKGNAME) for $ABI; the log is $log"
	[ "$keep" ] || rm -rf "$WRKDIR"
	started=$(date +%s)
	export RECIPE WRKDIR
	if ! run_stages "$@" >"$log" 2>&1 </dev/null 9>&-; then
		tail -n 30 "$log" >&2
		die "$name failed; its work tree is $WRKDIR"
	fi
	[ "$keep" ] || rm -rf "$WRKDIR"
	say "built $name in $(($(date +%s) - started)) s"
}

run_stages() {
	sh "$FRAMEWORK/lib/fetch.sh" && without_network sh "$FRAMEWORK/lib/stages.sh" "$built" "$@"
}

# poudriere allows a port the network only while it fetches, so this build does the same.
without_network() {
	if unshare --net true 2>/dev/null; then
		unshare --net "$@"
	elif unshare --net --map-current-user true 2>/dev/null; then
		unshare --net --map-current-user "$@"
	else
		say "this machine allows no network namespace, so the build keeps the network"
		"$@"
	fi
}

# publish makes this build the only version of the package in PACKAGES.
publish() {
	published=$PACKAGES/$(port_var PKGNAME).pkg
	cmp -s "$built" "$published" && return
	cp "$built" "$published.part"
	for old in "$PACKAGES/$name"-*.pkg; do
		[ "${old%-*}" != "$PACKAGES/$name" ] || [ "$old" = "$published" ] || rm -f "$old"
	done
	mv "$published.part" "$published"
}

keep=
if [ "${1-}" = --keep ]; then
	keep=yes
	shift
fi
for name; do
	case $name in
	'' | -* | *[!A-Za-z0-9_+-]*)
		echo "usage: sh packages/build.sh [--keep] [NAME...]" >&2
		exit 2
		;;
	esac
done

umask 022
require_tools
mkdir -p "$PACKAGES" "$CROSS_CACHE"
RECIPES=$(realpath "$RECIPES")
CROSS_CACHE=$(realpath "$CROSS_CACHE")
(cd "$CROSS_CACHE" && mkdir -p built distfiles locks logs work)
recipes=$(list_recipes)
for name; do select_recipe "$name"; done
prepare_sysroot
export FRAMEWORK CROSS_CACHE DEBIAN_MIRROR JOBS LLVM SYSROOT TARGET ABI ARCH OSVERSION

if [ $# -eq 0 ]; then
	for name in $(echo "$recipes" | cut -d' ' -f1); do
		select_recipe "$name"
		[ "$(recipe_setting optional)" = yes ] || set -- "$@" "$name"
	done
fi
for name; do
	(build "$name") >/dev/null
	select_recipe "$name"
	echo "$PACKAGES/$(port_var PKGNAME).pkg"
done
