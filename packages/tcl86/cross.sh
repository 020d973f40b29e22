# shellcheck shell=sh
# What Environment Modules is written in. On FreeBSD, lang/tcl86 serves instead.

# configure would ask this machine's uname, and assumes the worst of the functions that it cannot run.
cross_configure() {
	gnu_configure tcl_cv_sys_version=FreeBSD-15 ac_cv_func_memcmp_working=yes tcl_cv_strstr_unbroken=ok \
		tcl_cv_strtoul_unbroken=ok tcl_cv_strtod_unbroken=ok tcl_cv_strtod_buggy=ok
}
cross_build() { gnu_make tclsh CFLAGS_OPTIMIZE=; }
cross_install() { port_make do-install; }
