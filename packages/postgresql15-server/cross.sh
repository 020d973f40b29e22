# shellcheck shell=sh disable=SC2034 # build.sh reads the settings.
# For the test of a catalog in PostgreSQL. On FreeBSD, databases/postgresql15-server serves instead.
optional=yes
depends="postgresql15-client"

cross_build() { gnu_make -f "$(port_var MAKEFILE)"; }
cross_install() { gnu_make -f "$(port_var MAKEFILE)" DESTDIR="$STAGEDIR" install; }
