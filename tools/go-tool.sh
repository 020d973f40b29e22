#!/bin/sh
# usage: go-tool.sh gotestsum|golangci-lint ARGUMENT...
# Runs a fixed version of a Go tool, which it builds into the cache on first use.

set -eu
name=$1
shift
case $name in
gotestsum) package=gotest.tools/gotestsum@v1.13.0 ;;
golangci-lint) package=github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2 ;;
*)
	echo "unknown tool $name" >&2
	exit 2
	;;
esac
dir=${XDG_CACHE_HOME:-$HOME/.cache}/muster/tools/$name-${package##*@}
if [ ! -x "$dir/$name" ]; then
	echo "Installing $package into $dir" >&2
	env -u GOOS GOBIN="$dir" go install "$package"
fi
exec "$dir/$name" "$@"
