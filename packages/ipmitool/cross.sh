# shellcheck shell=sh
# For a FreeBSD head. On FreeBSD, sysutils/ipmitool serves instead.

cross_configure() { :; }
cross_build() { gnu_make -f "$(port_var MAKEFILE)"; }
cross_install() { port_make do-install; }
