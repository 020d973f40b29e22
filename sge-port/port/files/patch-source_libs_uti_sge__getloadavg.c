The kernel has no cp_time symbol any more, so CPU load read 0. Use kern.cp_time.

--- source/libs/uti/sge_getloadavg.c.orig
+++ source/libs/uti/sge_getloadavg.c
@@ -68,12 +68,8 @@
 # include <mach/mach_init.h>
 # include <mach/machine.h>
 #elif defined(FREEBSD)
-#  if defined(__FreeBSD_version) && __FreeBSD_version < 500101
-#     include <sys/dkstat.h>
-#  endif
 #  include <sys/resource.h>
-#  include <fcntl.h>
-#  include <kvm.h>
+#  include <sys/sysctl.h>
 #elif defined(NETBSD)
 #  include <sys/sched.h>
 #  include <sys/param.h>
@@ -128,11 +124,7 @@
 #  define SGE_FSCALE 1024.0
 #endif
 
-#if defined(FREEBSD)
-typedef kvm_t* kernel_fd_type;
-#else 
 typedef int kernel_fd_type;
-#endif
 
 #ifdef SGE_LOADCPU
 static long percentages(int cnt, double *out, long *new, long *old, long *diffs);
@@ -148,7 +140,7 @@ static double get_cpu_load(void);
 static char* skip_token(char *p); 
 #endif
 
-#if defined(ALPHA4) || defined(ALPHA5) || defined(IRIX) || defined(HP10) || defined(FREEBSD)
+#if defined(ALPHA4) || defined(ALPHA5) || defined(IRIX) || defined(HP10)
 
 static int sge_get_kernel_fd(kernel_fd_type *kernel_fd);
 
@@ -158,14 +150,14 @@ static int getkval(unsigned long offset, int *ptr, int size, char *refstr);
 
 #endif 
 
-#if !defined(__linux__) && !defined(SOLARIS) && !defined(__CYGWIN__)
+#if !defined(__linux__) && !defined(SOLARIS) && !defined(__CYGWIN__) && !defined(FREEBSD)
 static kernel_fd_type kernel_fd;
 #endif
 
 /* MT-NOTE: code basing on kernel_initialized global variable needs not to be MT safe */
 static int kernel_initialized = 0;
 
-#if defined(ALPHA4) || defined(ALPHA5) || defined(IRIX) || defined(HP10) || defined(FREEBSD)
+#if defined(ALPHA4) || defined(ALPHA5) || defined(IRIX) || defined(HP10)
 
 static int sge_get_kernel_address(
 char *name,
@@ -602,7 +594,27 @@ double get_cpu_load()
    return cpu_load;
 }
 
-#elif defined(HP10) || defined(FREEBSD)
+#elif defined(FREEBSD)
+
+static double get_cpu_load(void)
+{
+   static long before[CPUSTATES];
+   static double load;
+   long now[CPUSTATES], change[CPUSTATES];
+   double share[CPUSTATES];
+   size_t size = sizeof(now);
+
+   if (sysctlbyname("kern.cp_time", now, &size, NULL, 0) == -1)
+      return -1.0;
+   /* With no tick since the last call, the last answer stands. */
+   if (memcmp(now, before, sizeof(now)) != 0) {
+      percentages(CPUSTATES, share, now, before, change);
+      load = 100.0 - share[CP_IDLE];
+   }
+   return load;
+}
+
+#elif defined(HP10)
 
 static double get_cpu_load()
 {
