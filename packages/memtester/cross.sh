# shellcheck shell=sh disable=SC2034 # build.sh reads the settings.
# For muster burn-in.
optional=yes

cross_configure() { :; }
cross_build() { port_make do-build; }
cross_install() { port_make do-install; }
