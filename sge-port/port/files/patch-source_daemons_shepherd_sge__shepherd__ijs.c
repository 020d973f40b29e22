After a session, an unpatched qrsh, such as Debian's, spends a second or two
shutting down and then asks qmaster about its job. If the job is gone by then,
it reports that it could not be scheduled and exits 1. Outlast that question.
Tasks of a parallel job are not asked about, and end at once.

--- source/daemons/shepherd/sge_shepherd_ijs.c.orig
+++ source/daemons/shepherd/sge_shepherd_ijs.c
@@ -74,6 +74,7 @@
 #include "sge_ijs_threads.h"
 #include "sge_fileio.h"
 #include "basis_types.h"
+#include "config_file.h"
 #include "err_trace.h"
 #include "shepherd.h"
 
@@ -989,6 +990,25 @@ parent_loop(int job_pid, const char *childname, int timeout, ckpt_info_t *p_ckpt
    return 0;
 }
 
+/* Keeps the job alive until the client has hung up and had time to ask qmaster about it. */
+static void outlast_client(void)
+{
+   const time_t deadline = time(NULL) + 10;
+   dstring err_msg = DSTRING_INIT;
+
+   while (time(NULL) < deadline && comm_get_connection_count(g_comm_handle, &err_msg) > 0) {
+      recv_message_t message;
+
+      memset(&message, 0, sizeof(message));
+      comm_recv_message(g_comm_handle, true, &message, &err_msg);
+      comm_free_message(&message, &err_msg);
+      usleep(50000);
+   }
+   sge_dstring_free(&err_msg);
+   shepherd_trace("parent: giving the client time to find its job");
+   sleep(3);
+}
+
 int close_parent_loop(int exit_status)
 {
    int     ret = 0;
@@ -1061,6 +1081,10 @@ int close_parent_loop(int exit_status)
          comm_free_message(&recv_mess, &err_msg);
       }
    }
+   if (search_conf_val("pe_task_id") == NULL) {
+      outlast_client();
+   }
+
    /* Now we are completely logged of from the server and can shut down */
 
    /*
