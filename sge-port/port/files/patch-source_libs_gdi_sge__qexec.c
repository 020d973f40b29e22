Send a MUNGE credential with each request for a task; see execd_job_exec.c's patch.
It goes whatever the security_mode, so that nodes can change their mode one by one.
Try for a minute, so that a restart of execd does not fail a parallel job. execd
answers before it starts a task, so a request that it left unanswered is sent again.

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
+   const time_t deadline = time(NULL) + 60;
    const char *env_var_name = "SGE_TASK_ID";
 
    DENTER(TOP_LAYER, "sge_qexecve");
@@ -189,18 +192,37 @@ sge_tid_t sge_qexecve(sge_gdi_ctx_class_
       lSetString(petrep, PETR_queuename, queuename);
    }
 
-   if (init_packbuffer(&pb, 1024, 0) != PACK_SUCCESS) {
-      lFreeElem(&petrep);
-      snprintf(lasterror, sizeof(lasterror), "%s", MSG_SGETEXT_NOMEM);
-      DRETURN(NULL);
-   }
+   /* add list into our remote task list */
+   rt = lAddElemStr(&remote_task_list, RT_tid, "none", RT_Type);
+   lSetHost(rt, RT_hostname, hostname);
+   lSetUlong(rt, RT_state, RT_STATE_WAIT4ACK);
 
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
+      if (ret == CL_RETVAL_OK && rcv_from_execd(ctx, OPT_SYNCHRON, TAG_JOB_EXECUTION) == 0)
+         break;
+      if (time(NULL) > deadline)
+         break;
+      sleep(1);
+      /* Only a trigger removes a failed connection, and until then every send fails. */
+      cl_commlib_trigger(cl_com_get_handle("execd_handle", 0), 0);
+   }
 
    lFreeElem(&petrep);
 
@@ -210,13 +232,6 @@ sge_tid_t sge_qexecve(sge_gdi_ctx_class_
       DRETURN(NULL);
    }
   
-   /* add list into our remote task list */
-   rt = lAddElemStr(&remote_task_list, RT_tid, "none", RT_Type);
-   lSetHost(rt, RT_hostname, hostname);
-   lSetUlong(rt, RT_state, RT_STATE_WAIT4ACK);
-
-   rcv_from_execd(ctx, OPT_SYNCHRON, TAG_JOB_EXECUTION);
-
    tid = (sge_tid_t) lGetString(rt, RT_tid);
 
    if (strcmp(tid, "none") == 0) {
