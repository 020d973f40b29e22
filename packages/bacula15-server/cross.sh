# shellcheck shell=sh disable=SC2034 # build.sh reads the settings.
# For a FreeBSD head's backups. On FreeBSD, sysutils/bacula15-server serves instead.
depends="bacula15-client sqlite3"

# shellcheck source=packages/bacula15-client/port/cross-configure.sh
. "$RECIPE/port/cross-configure.sh"

cross_configure() { configure_bacula --with-sqlite3="$DEPENDS_ROOT$PREFIX"; }
cross_build() { gnu_make -f "$(port_var MAKEFILE)"; }
cross_install() { port_make do-install; }
