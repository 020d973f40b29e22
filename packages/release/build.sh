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

sh packages/release/deb.sh bin/muster "$out"
PACKAGES=$out CROSS_CACHE=$work/cross sh packages/build.sh muster
