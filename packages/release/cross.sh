# shellcheck shell=sh
# muster itself. packages/release/build.sh runs this recipe, with a cache of its own, since the digest does not cover the Go source.

# shellcheck disable=SC2034 # packages/build.sh reads it.
optional=yes

cross_configure() { :; }
cross_build() { port_make do-build; }
cross_install() { port_make do-install MUSTER_NATIVE="$RECIPE/../../bin/muster"; }
