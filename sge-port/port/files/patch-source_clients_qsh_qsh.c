After a session, qrsh asks qmaster about its job once more. If the job is
already gone, it reports that it could not be scheduled and exits 1. Stop
when the session ends, with the session's status.

--- source/clients/qsh/qsh.c.orig
+++ source/clients/qsh/qsh.c
@@ -2173,11 +2173,9 @@ int main(int argc, char **argv)
                   stop_ijs_server(&comm_handle, &err_msg);
                   DPRINTF(("stop_ijs_server returned: %s\n",
                      sge_dstring_get_string(&err_msg)));
-                  if (ret != 0) {
-                     sge_dstring_free(&err_msg);
-                     do_exit = 1;
-                     continue;
-                  }
+                  sge_dstring_free(&err_msg);
+                  do_exit = 1;
+                  continue;
                   /* run_ijs_server() didn't return 0, some unexpected error
                    * occured -> do the while loop again. */
                }
