# shellcheck shell=sh
# A library for gmond. On FreeBSD, the Ganglia port uses devel/apr1 instead.

# These are FreeBSD's answers to the questions that configure settles by running a program.
cross_configure() {
	gnu_configure CC_FOR_BUILD="clang-$LLVM" \
		ac_cv_file__dev_zero=yes \
		ac_cv_func_sem_open=yes \
		ac_cv_func_setpgrp_void=no \
		ac_cv_mmap__dev_zero=yes \
		ac_cv_negative_eai=no \
		ac_cv_o_nonblock_inherited=yes \
		ac_cv_strerror_r_rc_int=yes \
		ac_cv_struct_rlimit=yes \
		ac_cv_tcp_nodelay_inherited=yes \
		ac_cv_working_getaddrinfo=yes \
		ac_cv_working_getnameinfo=yes \
		ap_cv__atomic_builtins=yes \
		ap_cv__atomic_builtins64=yes \
		ap_cv_atomic_builtins=yes \
		ap_cv_atomic_builtins64=yes \
		apr_cv_accept4=yes \
		apr_cv_dup3=yes \
		apr_cv_gai_addrconfig=yes \
		apr_cv_mutex_recursive=yes \
		apr_cv_mutex_robust_shared=yes \
		apr_cv_process_shared_works=yes \
		apr_cv_sock_cloexec=yes \
		apr_cv_tcp_nodelay_with_cork=no
}
