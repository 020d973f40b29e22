In a jail, only its own CPUs count as online, whatever their numbers. hwloc would number them from 0.

--- opal/mca/hwloc/hwloc201/hwloc/hwloc/topology.c.orig
+++ opal/mca/hwloc/hwloc201/hwloc/hwloc/topology.c
@@ -144,5 +144,5 @@
   int n;
 #if HAVE_DECL__SC_NPROCESSORS_ONLN
-  n = sysconf(_SC_NPROCESSORS_ONLN);
+  n = sysconf(_SC_NPROCESSORS_CONF);
 #elif HAVE_DECL__SC_NPROC_ONLN
   n = sysconf(_SC_NPROC_ONLN);
