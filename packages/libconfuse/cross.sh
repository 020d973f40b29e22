# shellcheck shell=sh
# A library for gmond. On FreeBSD, the Ganglia port uses devel/libconfuse instead.

cross_configure() { :; }
cross_build() { port_make do-build; }
cross_install() { port_make do-install; }
