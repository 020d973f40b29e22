Memory and swap wrapped at 4 GiB. Swap also needed /dev/mem, and v_cache_count
exists only in kernels with COMPAT_FREEBSD11.

--- source/libs/uti/sge_loadmem.c.orig
+++ source/libs/uti/sge_loadmem.c
@@ -543,77 +543,45 @@ int sge_loadmem(sge_mem_info_t *mem_info)
 #if defined(FREEBSD)
 #include <sys/types.h>
 #include <sys/sysctl.h>
-#include <fcntl.h>
-#include <kvm.h>
+#include <unistd.h>
+#include <vm/vm_param.h>
 
-int sge_loadmem(sge_mem_info_t *mem_info) 
+/* The kernel counts pages in 32 bits, which a size in bytes does not fit. */
+static double megabytes(double pages)
 {
-   int			i, n;
-   int			swap_count, usedswap_count;
-   size_t		tmpsize;
-   unsigned int		page_size;
-   unsigned int		page_count;
-   unsigned int		free_count, cache_count, inactive_count;
-   kvm_t		*kd;
-   struct kvm_swap	kswap[16];
-
-   tmpsize = sizeof(page_size);
-   if (sysctlbyname("vm.stats.vm.v_page_size", &page_size, &tmpsize,
-      NULL, 0) == -1)
-      return -1;
-   tmpsize = sizeof(page_count);
-   if (sysctlbyname("vm.stats.vm.v_page_count", &page_count, &tmpsize,
-      NULL, 0) == -1)
-      return -1;
-   mem_info->mem_total = (page_count * page_size) / (1024.0*1024.0);
-
-   /*
-    * The concept of free memory doesn't make much sense when you're
-    * talking about the FreeBSD vm, but we'll fake it as the number of
-    * pages marked free, inactive, or cache.
-    */
-   tmpsize = sizeof(free_count);
-   if (sysctlbyname("vm.stats.vm.v_free_count", &free_count, &tmpsize,
-      NULL, 0) == -1)
-      return -1;
-   tmpsize = sizeof(cache_count);
-   if (sysctlbyname("vm.stats.vm.v_cache_count", &cache_count, &tmpsize,
-      NULL, 0) == -1)
+   return pages * getpagesize() / (1024.0 * 1024.0);
+}
+
+static int read_pages(const char *name, u_int *pages)
+{
+   size_t size = sizeof(*pages);
+
+   return sysctlbyname(name, pages, &size, NULL, 0);
+}
+
+int sge_loadmem(sge_mem_info_t *mem_info)
+{
+   u_int total, unused, inactive;
+   int mib[CTL_MAXNAME];
+   size_t depth = CTL_MAXNAME - 1;
+   struct xswdev device;
+   size_t size = sizeof(device);
+
+   if (read_pages("vm.stats.vm.v_page_count", &total) == -1 ||
+       read_pages("vm.stats.vm.v_free_count", &unused) == -1 ||
+       read_pages("vm.stats.vm.v_inactive_count", &inactive) == -1)
       return -1;
-   tmpsize = sizeof(inactive_count);
-   if (sysctlbyname("vm.stats.vm.v_inactive_count", &inactive_count, &tmpsize,
-      NULL, 0) == -1)
+   mem_info->mem_total = megabytes(total);
+   /* Inactive pages are handed to whoever asks next. */
+   mem_info->mem_free = megabytes(unused) + megabytes(inactive);
+
+   mem_info->swap_total = mem_info->swap_free = 0;
+   if (sysctlnametomib("vm.swap_info", mib, &depth) == -1)
       return -1;
-   mem_info->mem_free =
-      ((free_count + cache_count + inactive_count) * page_size) /
-      (1024.0*1024.0);
-
-   /*
-    * Grovel around in kernel memory to find out how much swap we have.
-    * This only works if we're in group kmem so to let other programs
-    * maintain limited functionality, we'll just report zero if we can't
-    * open /dev/mem.
-    *
-    * XXX: On 5.0+ we should really use the new sysctl interface to
-    * swap stats.
-    */
-   swap_count = 0;
-   usedswap_count = 0;
-   if ((kd = kvm_open(NULL, NULL, NULL, O_RDONLY, "sge_loadmem")) != NULL) {
-      n = kvm_getswapinfo(kd, kswap, sizeof(kswap)/sizeof(kswap[0]), 0);
-      kvm_close(kd);
-      if (n == -1)
-         return -1;
-
-      for (i = 0; i < n; i++) {
-         swap_count += kswap[i].ksw_total;
-         usedswap_count += kswap[i].ksw_used;
-      }
+   for (mib[depth] = 0; sysctl(mib, depth + 1, &device, &size, NULL, 0) == 0; mib[depth]++) {
+      mem_info->swap_total += megabytes(device.xsw_nblks);
+      mem_info->swap_free += megabytes(device.xsw_nblks - device.xsw_used);
    }
-   mem_info->swap_total = (swap_count * page_size) / (1024.0*1024.0);
-   mem_info->swap_free = ((swap_count - usedswap_count) * page_size) /
-      (1024.0*1024.0);
-
    return 0;
 }
 #endif /* FREEBSD */
