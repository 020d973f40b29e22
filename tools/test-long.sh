#!/bin/sh
# usage: test-long.sh SETS_DIR
# Runs the tests named TestLong..., in turn, on one lab of a FreeBSD head and two FreeBSD nodes.

set -eu
work=$(mktemp -d)
export FREEBSD_SETS="$1" MUSTER_BINARY="$PWD/bin/muster" MUSTER_LAB="$work/lab" MUSTER_LONG_LAB="$work/lab"
trap 'bin/muster lab down && rm -f "$work/muster" && rmdir "$work"' EXIT
trap 'exit 1' INT TERM

sh packages/build.sh openmpi-sge
GOOS=freebsd GOARCH=amd64 go build -o "$work/muster" ./cmd/muster
bin/muster lab up --nodes 2 --memory 1024 --freebsd "$FREEBSD_SETS" --packages "${PACKAGES:?}" --freebsd-head "$work/muster"
packages=$(git grep -l --untracked '^func TestLong' -- '*_test.go' | xargs dirname | sort -u | sed 's,^,./,')
# shellcheck disable=SC2086 # A list of words.
sh tools/go-tool.sh gotestsum --format testname -- -p 1 -count 1 -timeout 60m -run '^TestLong' $packages
