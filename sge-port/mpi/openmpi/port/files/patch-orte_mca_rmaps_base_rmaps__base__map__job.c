The default binding gives each of up to two ranks one core, however many the job has for their threads.
Leave the binding to rtc_hwloc.c, unless the user maps ranks to parts of the hardware.

--- orte/mca/rmaps/base/rmaps_base_map_job.c.orig
+++ orte/mca/rmaps/base/rmaps_base_map_job.c
@@ -256,4 +256,8 @@
                 OPAL_SET_DEFAULT_BINDING_POLICY(jdata->map->binding, OPAL_BIND_TO_CORE);
             }
+        } else if (!(ORTE_MAPPING_GIVEN & ORTE_GET_MAPPING_DIRECTIVE(jdata->map->mapping)) ||
+                   ORTE_GET_MAPPING_POLICY(jdata->map->mapping) < ORTE_MAPPING_BYNUMA ||
+                   ORTE_GET_MAPPING_POLICY(jdata->map->mapping) > ORTE_MAPPING_BYHWTHREAD) {
+            OPAL_SET_DEFAULT_BINDING_POLICY(jdata->map->binding, OPAL_BIND_TO_NONE);
         } else {
             /* if the user explicitly mapped-by some object, then we default
