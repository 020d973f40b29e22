In a jail, only its own CPUs count as online, whatever their numbers. hwloc would number them from 0, and find no cores.

--- modules/hwloc/hwloc/topology-freebsd.c.orig
+++ modules/hwloc/hwloc/topology-freebsd.c
@@ -530,5 +530,5 @@
     if (!topology->levels[0][0]->cpuset) {
       /* Nobody (even the x86 backend) created objects yet, setup basic objects */
-      int nbprocs = hwloc_fallback_nbprocessors(0);
+      int nbprocs = hwloc_fallback_nbprocessors(HWLOC_FALLBACK_NBPROCESSORS_INCLUDE_OFFLINE);
       if (nbprocs >= 1)
         topology->support.discovery->pu = 1;
