# shellcheck shell=sh
# For a FreeBSD head's backups. On FreeBSD, sysutils/bacula15-client serves instead.

# shellcheck source=packages/bacula15-client/port/cross-configure.sh
. "$RECIPE/port/cross-configure.sh"

# shellcheck disable=SC2119 # Only the server adds an argument.
cross_configure() { configure_bacula; }
cross_build() { gnu_make -f "$(port_var MAKEFILE)"; }
cross_install() { port_make do-install; }
