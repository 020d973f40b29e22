# shellcheck shell=sh
# dnsmasq for the lab's FreeBSD head. A real head takes dns/dnsmasq from FreeBSD's packages.

cross_configure() { :; }
cross_build() { gnu_make CFLAGS="$CFLAGS"; }
cross_install() { port_make do-install; }
