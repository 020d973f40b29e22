Unless the user says how to bind ranks, give each its share of the job's CPUs.
A node can have more slots than CPUs; ranks that outnumber the CPUs must yield while they poll.

--- orte/mca/rtc/hwloc/rtc_hwloc.c.orig
+++ orte/mca/rtc/hwloc/rtc_hwloc.c
@@ -50,4 +50,5 @@
 #include "orte/mca/rtc/base/base.h"
 #include "rtc_hwloc.h"
+#include "bind-rank.h"
 
 static int init(void);
@@ -278,4 +279,10 @@
 
     context = (orte_app_context_t*)opal_pointer_array_get_item(jobdat->apps, child->app_idx);
+
+    cpuset_t usable;
+    if (0 == cpuset_getaffinity(CPU_LEVEL_CPUSET, CPU_WHICH_PID, -1, sizeof(usable), &usable) &&
+        (int)jobdat->num_local_procs > CPU_COUNT(&usable)) {
+        opal_setenv("OMPI_MCA_mpi_oversubscribe", "1", true, environ_copy);
+    }
 
     /* Set process affinity, if given */
@@ -324,5 +331,7 @@
             }
         }
-        if (0 == rc && opal_hwloc_report_bindings) {
+        if (!OPAL_BINDING_POLICY_IS_SET(jobdat->map->binding)) {
+            bind_rank(child->local_rank, jobdat->num_local_procs);
+        } else if (0 == rc && opal_hwloc_report_bindings) {
             opal_output(0, "MCW rank %d is not bound (or bound to all available processors)", child->name.vpid);
             /* avoid reporting it twice */
