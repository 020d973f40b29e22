# shellcheck shell=sh disable=SC2034 # build.sh reads the settings.
# For the test of a catalog in PostgreSQL. On FreeBSD, sysutils/bacula15-server has these files.
optional=yes
depends="bacula15-server postgresql15-client"

# shellcheck source=packages/bacula15-client/port/cross-configure.sh
. "$RECIPE/port/cross-configure.sh"

cross_configure() { configure_bacula --with-postgresql="$DEPENDS_ROOT$PREFIX"; }
# libpq needs no run path.
cross_build() { gnu_make -C src/cats POSTGRESQL_LIBS=-lpq libbaccats-postgresql.la; }
cross_install() { port_make do-install; }
