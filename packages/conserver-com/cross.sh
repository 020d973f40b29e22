# shellcheck shell=sh
# For a FreeBSD head. On FreeBSD, comms/conserver-com serves instead.

# The tarball has no configure script.
cross_configure() {
	autoreconf
	gnu_configure
}

cross_install() { port_make do-install; }
