# shellcheck shell=sh disable=SC2034 # build.sh reads the settings.
# Environment Modules. On FreeBSD, sysutils/modules serves instead.

depends="tcl86"

# It is all scripts, so there is no --host.
cross_configure() { eval "./configure $(port_var CONFIGURE_ARGS)"; }
