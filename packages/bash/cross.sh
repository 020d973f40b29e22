# shellcheck shell=sh
# For job scripts. On FreeBSD, shells/bash serves instead.

# These are FreeBSD's answers to the tests that configure cannot run. Without fdescfs, /dev/fd has only 0 to 2,
# so <(...) must use named pipes.
cross_configure() {
	gnu_configure CC_FOR_BUILD="clang-$LLVM" CFLAGS_FOR_BUILD=-w bash_cv_dev_fd=absent bash_cv_dev_stdin=present \
		bash_cv_sys_named_pipes=present bash_cv_job_control_missing=present bash_cv_func_sigsetjmp=present \
		bash_cv_getcwd_malloc=yes bash_cv_getenv_redef=no bash_cv_printf_a_format=yes bash_cv_sys_siglist=yes \
		bash_cv_unusable_rtsigs=yes bash_cv_wexitstatus_offset=8 bash_cv_mail_dir=/var/mail \
		ac_cv_func_mmap_fixed_mapped=yes ac_cv_func_strcoll_works=yes ac_cv_func_working_mktime=yes ac_cv_func_chown_works=yes
}
cross_build() { gnu_make bash; }
cross_install() { port_make do-install; }
