Send a MUNGE credential with each request for a task; see execd_job_exec.c's patch.
It goes whatever the security_mode, so that nodes can change their mode one by one.
Try for half a minute, so that a restart of execd does not fail a parallel job.

--- source/libs/gdi/sge_qexec.c.orig
+++ source/libs/gdi/sge_qexec.c
@@ -31,6 +31,8 @@
 /*___INFO__MARK_END__*/
 #include <stdio.h>
 #include <unistd.h>
+#include <time.h>
+#include <munge.h>
 #include <string.h>
 #include <stdlib.h>
 #include <sys/types.h>
@@ -122,6 +124,7 @@ sge_tid_t sge_qexecve(sge_gdi_ctx_class_
    sge_pack_buffer pb;
    u_long32 jobid, jataskid;
    u_long32 dummymid = 0;
+   const time_t deadline = time(NULL) + 30;
    const char *env_var_name = "SGE_TASK_ID";
 
    DENTER(TOP_LAYER, "sge_qexecve");
@@ -189,18 +192,28 @@ sge_tid_t sge_qexecve(sge_gdi_ctx_class_
       lSetString(petrep, PETR_queuename, queuename);
    }
 
-   if (init_packbuffer(&pb, 1024, 0) != PACK_SUCCESS) {
-      lFreeElem(&petrep);
-      snprintf(lasterror, sizeof(lasterror), "%s", MSG_SGETEXT_NOMEM);
-      DRETURN(NULL);
-   }
-
-   pack_job_delivery(&pb, petrep);
+   for (;;) {
+      char *credential = NULL;
 
-   ret = gdi2_send_message_pb(ctx, 1, prognames[EXECD], 1, hostname,
-                              TAG_JOB_EXECUTION, &pb, &dummymid);
+      if (init_packbuffer(&pb, 1024, 0) != PACK_SUCCESS) {
+         lFreeElem(&petrep);
+         snprintf(lasterror, sizeof(lasterror), "%s", MSG_SGETEXT_NOMEM);
+         DRETURN(NULL);
+      }
 
-   clear_packbuffer(&pb);
+      pack_job_delivery(&pb, petrep);
+      if (munge_encode(&credential, NULL, NULL, 0) == EMUNGE_SUCCESS)
+         packstr(&pb, credential);
+      free(credential);
+
+      ret = gdi2_send_message_pb(ctx, 1, prognames[EXECD], 1, hostname,
+                                 TAG_JOB_EXECUTION, &pb, &dummymid);
+
+      clear_packbuffer(&pb);
+      if (ret == CL_RETVAL_OK || time(NULL) > deadline)
+         break;
+      sleep(1);
+   }
 
    lFreeElem(&petrep);
 
