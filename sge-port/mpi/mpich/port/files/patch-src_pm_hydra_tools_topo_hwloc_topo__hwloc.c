On FreeBSD hwloc can list CPUs that the job may not use. Have -bind-to count only the job's.

--- src/pm/hydra/tools/topo/hwloc/topo_hwloc.c.orig
+++ src/pm/hydra/tools/topo/hwloc/topo_hwloc.c
@@ -153,5 +153,6 @@
     for (i = 0; i < HYDT_topo_hwloc_info.num_bitmaps; i++) {
         HYDT_topo_hwloc_info.bitmap[i] = hwloc_bitmap_alloc();
-        hwloc_bitmap_only(HYDT_topo_hwloc_info.bitmap[i], i);
+        hwloc_bitmap_copy(HYDT_topo_hwloc_info.bitmap[i],
+                          hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, i)->cpuset);
     }
 
@@ -578,4 +579,9 @@
     hwloc_topology_load(topology);
 
+    hwloc_bitmap_t usable = hwloc_bitmap_alloc();
+    if (hwloc_get_cpubind(topology, usable, HWLOC_CPUBIND_PROCESS) == 0)
+        hwloc_topology_restrict(topology, usable, HWLOC_RESTRICT_FLAG_REMOVE_CPULESS);
+    hwloc_bitmap_free(usable);
+
     HYDT_topo_hwloc_info.total_num_pus = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU);
 
