Have --bind-to count only the job's CPUs.

--- opal/mca/hwloc/hwloc201/hwloc/hwloc/topology-freebsd.c.orig
+++ opal/mca/hwloc/hwloc201/hwloc/hwloc/topology-freebsd.c
@@ -193,4 +193,10 @@
     hwloc_alloc_root_sets(topology->levels[0][0]);
     hwloc_setup_pu_level(topology, nbprocs);
+  }
+
+  {
+    cpuset_t usable;
+    if (!cpuset_getaffinity(CPU_LEVEL_CPUSET, CPU_WHICH_PID, -1, sizeof(usable), &usable))
+      hwloc_freebsd_bsd2hwloc(topology->allowed_cpuset, &usable);
   }
 
