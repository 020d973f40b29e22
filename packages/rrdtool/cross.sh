# shellcheck shell=sh
# For gmetad and muster web. On FreeBSD, the Ganglia port uses databases/rrdtool instead.

cross_configure() { :; }
cross_build() { gnu_make -C "$(port_var BUILD_WRKSRC)" -f "$(port_var MAKEFILE)"; }
cross_install() { port_make do-install; }
