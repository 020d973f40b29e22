# shellcheck shell=sh
# Lets Grid Engine check who asks. On FreeBSD, the Grid Engine port uses security/munge instead.

# The tarball has no configure script.
cross_configure() {
	autoreconf --install
	gnu_configure
}
