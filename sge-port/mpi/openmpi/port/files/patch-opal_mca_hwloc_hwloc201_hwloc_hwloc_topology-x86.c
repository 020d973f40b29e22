The levels are counted before they are connected, so hwloc finds no cores on FreeBSD.

--- opal/mca/hwloc/hwloc201/hwloc/hwloc/topology-x86.c.orig
+++ opal/mca/hwloc/hwloc201/hwloc/hwloc/topology-x86.c
@@ -1318,4 +1318,5 @@
   if (topology->levels[0][0]->cpuset) {
     /* somebody else discovered things */
+    hwloc_topology_reconnect(topology, 0);
     if (topology->nb_levels == 2 && topology->level_nbobjects[1] == data->nbprocs) {
       /* only PUs were discovered, as much as we would, complete the topology with everything else */
