# shellcheck shell=sh disable=SC2034 # build.sh reads the settings.
# Son of Grid Engine. The port needs no configure step, and its build takes CC and AR as they come.

depends="munge"

cross_configure() { :; }
cross_build() { gnu_make -C "$(port_var BUILD_WRKSRC)" all; }
cross_install() { port_make do-install; }
