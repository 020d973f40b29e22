mpirun ends as soon as its daemons hang up, which is before they have exited. If the job ends then,
Grid Engine kills them and counts the job as failed. Wait for each qrsh, which ends after its task.

--- orte/mca/plm/rsh/plm_rsh_module.c.orig
+++ orte/mca/plm/rsh/plm_rsh_module.c
@@ -179,4 +179,6 @@
 /* local global storage */
 static int num_in_progress=0;
+static pid_t *qrsh_pids=NULL;
+static int num_qrsh_pids=0;
 static opal_list_t launch_list;
 static opal_event_t launch_event;
@@ -1049,4 +1051,11 @@
             /* record the pid of the ssh fork */
             caddy->daemon->pid = pid;
+            if (mca_plm_rsh_component.using_qrsh) {
+                pid_t *more = realloc(qrsh_pids, (num_qrsh_pids + 1) * sizeof(pid));
+                if (NULL != more) {
+                    qrsh_pids = more;
+                    qrsh_pids[num_qrsh_pids++] = pid;
+                }
+            }
 
             OPAL_OUTPUT_VERBOSE((1, orte_plm_base_framework.framework_output,
@@ -1383,4 +1392,14 @@
     }
 
+    /* For 30 s at most, so that a node that has died does not hold the job. */
+    for (int pauses = 0; 0 < num_qrsh_pids && pauses < 3000; ) {
+        if (0 != waitpid(qrsh_pids[num_qrsh_pids - 1], NULL, WNOHANG)) {
+            num_qrsh_pids--;
+        } else {
+            usleep(10000);
+            pauses++;
+        }
+    }
+
     if ((ORTE_PROC_IS_DAEMON || ORTE_PROC_IS_HNP) && orte_abnormal_term_ordered) {
         /* ensure that any lingering ssh's are gone */
