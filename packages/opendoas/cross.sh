# shellcheck shell=sh disable=SC2034 # build.sh reads the settings.
# For the test of whom the history names. A real head takes doas from FreeBSD's packages.
optional=yes

cross_configure() { ./configure --target="$ARCH-unknown-freebsd" --sysconfdir="$PREFIX/etc"; }
cross_install() { port_make do-install; }
