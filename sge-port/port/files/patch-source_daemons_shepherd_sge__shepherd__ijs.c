After a session, an unpatched qrsh, such as Debian's, spends a second or two
shutting down and then asks qmaster about its job. If the job is gone by then,
it reports that it could not be scheduled and exits 1. Outlast that question.
Tasks of a parallel job are not asked about, and end at once.

Keys typed before the session starts are echoed by the pty. That was taken for
the job's first output, so the job's settings were never sent and it was killed.

--- source/daemons/shepherd/sge_shepherd_ijs.c.orig
+++ source/daemons/shepherd/sge_shepherd_ijs.c
@@ -74,6 +74,7 @@
 #include "sge_ijs_threads.h"
 #include "sge_fileio.h"
 #include "basis_types.h"
+#include "config_file.h"
 #include "err_trace.h"
 #include "shepherd.h"
 
@@ -95,6 +96,7 @@ static ijs_fds_t     *g_p_ijs_fds         = NULL;
 static COMM_HANDLE   *g_comm_handle       = NULL;
 static THREAD_HANDLE g_thread_main;
 static int           g_raised_event        = 0;
+static volatile bool b_sent_to_child = false;
 static int           g_job_pid             = 0;
 
 static char          *g_hostname           = NULL;
@@ -446,7 +448,7 @@ static void* pty_to_commlib(void *t_conf)
             shepherd_trace("pty_to_commlib: STDERR was closed. Our child seems to have exited -> exiting");
             do_exit = 1;
          } else if (ret > 0) {
-            if (g_p_ijs_fds->pipe_to_child != -1) {
+            if (b_sent_to_child && g_p_ijs_fds->pipe_to_child != -1) {
                shepherd_trace("pty_to_commlib: closing pipe to child");
                close(g_p_ijs_fds->pipe_to_child);
                g_p_ijs_fds->pipe_to_child = -1;
@@ -533,7 +535,6 @@ static void* commlib_to_pty(void *t_conf)
 {
    recv_message_t       recv_mess;
    int                  b_was_connected = 0;
-   bool                 b_sent_to_child = false;
    int                  ret;
    int                  do_exit = 0;
    int                  fd_write = -1;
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
