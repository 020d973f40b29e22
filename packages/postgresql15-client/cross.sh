# shellcheck shell=sh disable=SC2034 # build.sh reads the settings.
# For the test of a catalog in PostgreSQL. On FreeBSD, databases/postgresql15-client serves instead.
optional=yes

cross_build() { gnu_make -f "$(port_var MAKEFILE)"; }
cross_install() { port_make do-install; }
