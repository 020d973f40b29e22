# shellcheck shell=sh
# Nagios's checks. On FreeBSD, net-mgmt/nagios-plugins or net-mgmt/monitoring-plugins serves instead.

# configure cannot run its tests for statvfs, nor this machine's nslookup for FreeBSD's.
cross_configure() { gnu_configure fu_cv_sys_stat_statvfs=yes ac_cv_path_PATH_TO_NSLOOKUP=; }
cross_build() { gnu_make -f "$(port_var MAKEFILE)"; }
cross_install() { port_make do-install; }
