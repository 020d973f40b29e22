#!/bin/sh
# usage: test-short.sh
# Runs `go test -short` as a contributor would, and holds it to its promises: it runs as nobody, with cgo
# at its default, no network but loopback, and no right to write to the source tree or its home. Needs root on Linux.

set -eu
if [ "${1-}" != --isolated ]; then
	if ! unshare --net --mount true; then
		echo "This machine gives no namespaces, so the short tests run as $(id -un), and not isolated." >&2
		exec go test -short -count 1 ./...
	fi
	go mod download
	exec unshare --net --mount sh "$0" --isolated
fi
umask 022

cache=${XDG_CACHE_HOME:-$HOME/.cache}/muster/short-tests
mkdir -p "$cache"
chown nobody "$cache"
ip link set lo up

# Go, its modules and the tree may be in a home that nobody cannot enter. Fixed paths keep the build cache valid.
view=/run/short-tests
mount -t tmpfs -o mode=755 tmpfs /run
mkdir -p $view/go $view/modules $view/muster $view/cache $view/home
mount --bind -o ro "$(go env GOROOT)" $view/go
mount --bind -o ro "$(go env GOMODCACHE)" $view/modules
mount --bind "$cache" $view/cache
# A copy is readable whatever umask the clone was made under.
tar -cf - --exclude ./.git --exclude ./bin --exclude ./dist . | tar -xf - --no-same-owner -C $view/muster
chmod -R a+rX,go-w $view/muster

cd $view/muster
exec setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups \
	env -i PATH=$view/go/bin:/usr/bin:/bin HOME=$view/home GOCACHE=$view/cache GOMODCACHE=$view/modules \
	go test -short -count 1 ./...
