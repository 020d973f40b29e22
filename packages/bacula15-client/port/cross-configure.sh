# shellcheck shell=sh
# Bacula's configure step in a cross build, for the client's and the server's cross.sh.

# configure takes the system from uname, which decides how ACLs and extended attributes are saved.
# The variables are FreeBSD's answers to what it finds by running a program or searching the PATH.
configure_bacula() {
	# shellcheck disable=SC2016 # The backquotes are configure's.
	sed -i -e 's/`uname -s[^`]*`/FreeBSD/g' -e "s/DISTVER=\`uname -a.*/DISTVER=${TARGET##*freebsd}/" configure
	# It looks for ZFS's kind of ACL in the build machine's header, and without it saves none.
	sed -i "s,/usr/include/sys/acl.h,$SYSROOT&," configure
	gnu_configure CXXFLAGS="$CFLAGS" CXX="$(command -v "$CXX")" ac_cv_path_AR="$AR" \
		ac_cv_path_MTX="$PREFIX/sbin/mtx" \
		ac_cv_func_chown_works=yes ac_cv_func_closedir_void=no ac_cv_func_setpgrp_void=no \
		ac_cv_func_strcoll_works=yes ac_cv_working_getaddrinfo=yes ba_cv_have_utypeof=yes "$@"
}
