# shellcheck shell=sh disable=SC2034 # build.sh reads the settings.
# For a FreeBSD head. On FreeBSD, net-mgmt/nagios4 serves instead.
depends="monitoring-plugins"

cross_configure() { gnu_configure ac_cv_HAVE_C99_VSNPRINTF=yes; }
cross_build() { gnu_make -C "$(port_var BUILD_WRKSRC)"; }
cross_install() { port_make do-install; }
