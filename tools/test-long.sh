#!/bin/sh
# usage: test-long.sh SETS_DIR [REGEXP]
# Runs the tests named TestLong..., or those whose names go on with the REGEXP, in turn,
# on one lab of a FreeBSD head and two FreeBSD nodes.

set -eu
tests="TestLong(${2:-.*})"
packages=$(git grep -lE --untracked "^func $tests" -- '*_test.go' | xargs -r dirname | sort -u | sed 's,^,./,')
if [ -z "$packages" ]; then
	echo "no test's name starts with $tests" >&2
	exit 2
fi
work=$(mktemp -d)
export FREEBSD_SETS="$1" MUSTER_BINARY="$PWD/bin/muster" MUSTER_LAB="$work/lab" MUSTER_LONG_LAB="$work/lab"
trap 'bin/muster lab down && rm -rf "$work/muster" "$work/packages" && rmdir "$work"' EXIT
trap 'exit 1' INT TERM

# In a copy, so that other labs' images stay without Open MPI.
cp -R "${PACKAGES:?}" "$work/packages"
export PACKAGES="$work/packages"
case $packages in *sge-port/mpi* | *lab/realsite*) sh packages/build.sh openmpi-sge ;; esac
case $packages in *ops/burnin*) sh packages/build.sh memtester netpipe-tcp xhpl ;; esac
GOOS=freebsd GOARCH=amd64 go build -o "$work/muster" ./cmd/muster
bin/muster lab up --nodes 2 --memory 1024 --freebsd "$FREEBSD_SETS" --packages "$PACKAGES" --freebsd-head "$work/muster"
# shellcheck disable=SC2086 # A list of words.
sh tools/go-tool.sh gotestsum --format testname -- -p 1 -count 1 -timeout 60m -run "^$tests" $packages
