Give jobs the PATH that FreeBSD gives its users.

--- source/libs/uti/sge_stdio.h.orig
+++ source/libs/uti/sge_stdio.h
@@ -193,6 +193,8 @@ pid_t sge_peopen_r(const char *shell, int login_shell, const char *command,
 #define SGE_DEFAULT_PATH "/usr/local/bin:/bin:/usr/bin:/usr/ucb"
 #elif defined(IRIX) 
 #define SGE_DEFAULT_PATH "/usr/local/bin:/bin:/usr/bin:/usr/bsd"
+#elif defined(FREEBSD)
+#define SGE_DEFAULT_PATH "/sbin:/bin:/usr/sbin:/usr/bin:/usr/local/sbin:/usr/local/bin"
 #else
 #define SGE_DEFAULT_PATH "/usr/local/bin:/bin:/usr/bin"
 #endif
