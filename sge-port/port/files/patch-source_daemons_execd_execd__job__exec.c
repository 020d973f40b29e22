Under MUNGE, make "qrsh -inherit" prove its user. Upstream believes the name in
the request, so anyone could start a task in another user's parallel job.

--- source/daemons/execd/execd_job_exec.c.orig
+++ source/daemons/execd/execd_job_exec.c
@@ -30,6 +30,7 @@
  ************************************************************************/
 /*___INFO__MARK_END__*/
 #include <errno.h>
+#include <munge.h>
 #include <pwd.h>
 #include <sys/types.h>
 #include <fcntl.h>
@@ -90,6 +91,21 @@ static int handle_job(sge_gdi_ctx_class_
 static int handle_task(sge_gdi_ctx_class_t *ctx, lListElem *petrep, char *commproc,
                        char *host, u_short id, sge_pack_buffer *apb);
 
+/* The credential follows the request in the message. */
+static bool proves_owner(sge_pack_buffer *message, const char *owner)
+{
+   char *credential = NULL;
+   char user[256];
+   uid_t uid;
+   bool proven = unpackstr(message, &credential) == PACK_SUCCESS && credential != NULL
+      && munge_decode(credential, NULL, NULL, NULL, &uid, NULL) == EMUNGE_SUCCESS
+      && sge_uid2user(uid, user, sizeof(user), MAX_NIS_RETRIES) == 0
+      && strcmp(user, owner) == 0;
+
+   free(credential);
+   return proven;
+}
+
 int do_job_exec(sge_gdi_ctx_class_t *ctx, struct_msg_t *aMsg, sge_pack_buffer *apb)
 {
    int ret = 1;
@@ -173,6 +189,15 @@ int do_job_exec(sge_gdi_ctx_class_t *ctx
          DRETURN(0);
       }
 
+      if (feature_is_enabled(FEATURE_MUNGE_SECURITY)
+          && !proves_owner(&(aMsg->buf), lGetString(petrep, PETR_owner))) {
+         ERROR((SGE_EVENT, "denied a task from "SFN": no MUNGE credential of "SFN,
+                aMsg->snd_host, lGetString(petrep, PETR_owner)));
+         packstr(apb, "none");
+         lFreeElem(&petrep);
+         DRETURN(0);
+      }
+
       DPRINTF(("new pe task for job: %ld.%ld\n", 
             (long) lGetUlong(petrep, PETR_jobid), 
             (long) lGetUlong(petrep, PETR_jataskid)));
