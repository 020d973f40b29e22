Send a MUNGE credential with each request for a task; see execd_job_exec.c's patch.
It goes whatever the security_mode, so that nodes can change their mode one by one.

--- source/libs/gdi/sge_qexec.c.orig
+++ source/libs/gdi/sge_qexec.c
@@ -31,6 +31,7 @@
 /*___INFO__MARK_END__*/
 #include <stdio.h>
 #include <unistd.h>
+#include <munge.h>
 #include <string.h>
 #include <stdlib.h>
 #include <sys/types.h>
@@ -196,6 +197,13 @@ sge_tid_t sge_qexecve(sge_gdi_ctx_class_
    }
 
    pack_job_delivery(&pb, petrep);
+   {
+      char *credential = NULL;
+
+      if (munge_encode(&credential, NULL, NULL, 0) == EMUNGE_SUCCESS)
+         packstr(&pb, credential);
+      free(credential);
+   }
 
    ret = gdi2_send_message_pb(ctx, 1, prognames[EXECD], 1, hostname,
                               TAG_JOB_EXECUTION, &pb, &dummymid);
