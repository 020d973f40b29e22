# shellcheck shell=sh disable=SC2034 # build.sh reads the settings.
# For the nodes' SMART check. FreeBSD's own sysutils/smartmontools serves as well.
optional=yes

cross_build() { gnu_make svnversion.h && gnu_make smartctl; }
cross_install() { port_make do-install; }
