#!/bin/sh
# usage: test-freebsd.sh SETS_DIR
# Runs the tests named TestFreeBSD..., in turn, on one lab of two FreeBSD nodes.
# The FreeBSD head of ./lab has nodes of its own, so it runs beside the others.

set -eu
work=$(mktemp -d)
export FREEBSD_SETS="$1" MUSTER_BINARY="$PWD/bin/muster" MUSTER_LAB="$work/lab" MUSTER_FREEBSD_LAB="$work/lab"
trap 'bin/muster lab down && rmdir "$work"' EXIT
trap 'exit 1' INT TERM

bin/muster lab up --nodes 2 --freebsd "$FREEBSD_SETS" --packages "${PACKAGES:?}"
packages=$(git grep -l --untracked '^func TestFreeBSD' -- '*_test.go' | xargs dirname | sort -u | grep -vx lab | sed 's,^,./,')
run_tests() { sh tools/go-tool.sh gotestsum --format testname -- -p 1 -count 1 -timeout 40m -run '^TestFreeBSD' "$@"; }
sh tools/go-tool.sh gotestsum --version >/dev/null # so that only one run installs it
run_tests ./lab &
head=$! status=0
# shellcheck disable=SC2086 # A list of words.
run_tests $packages || status=$?
wait "$head" || status=$?
exit "$status"
