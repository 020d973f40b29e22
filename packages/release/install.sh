#!/bin/sh
# usage: install.sh PROGRAM NATIVE_PROGRAM PREFIX_DIR
# Installs muster. NATIVE_PROGRAM, a build for this machine, writes the man pages and completions.

set -eu
umask 022
program=$1 native=$2 prefix=$3
source=$(dirname "$0")/../..
share=$prefix/share

mkdir -p "$prefix/bin" "$share/man/man5" "$share/man/man8" "$share/doc/muster/examples/src" \
	"$share/bash-completion/completions" "$share/zsh/site-functions" "$share/fish/vendor_completions.d"
install -m 755 "$program" "$prefix/bin/muster"
for script in addnode kickexecds onallnodes; do
	install -m 755 "$source/admin-scripts/$script" "$prefix/bin/"
done
"$native" man "$share/man/man8"
install -m 644 "$source"/docs/man/*.5 "$share/man/man5/"
install -m 644 "$source"/docs/man/*.8 "$share/man/man8/"
install -m 644 "$source/LICENSE" "$source"/docs/*.md "$source"/docs/*.png "$share/doc/muster/"
install -m 644 "$source"/docs/examples/*.sh "$source"/docs/examples/*.toml "$share/doc/muster/examples/"
install -m 644 "$source"/docs/examples/src/* "$share/doc/muster/examples/src/"
"$native" completion bash >"$share/bash-completion/completions/muster"
"$native" completion zsh >"$share/zsh/site-functions/_muster"
"$native" completion fish >"$share/fish/vendor_completions.d/muster.fish"
