Take a finished task of a parallel job out of execd's spool. A restarted execd
took it for running, and never gave its slot back.

--- source/daemons/execd/reaper_execd.c.orig
+++ source/daemons/execd/reaper_execd.c
@@ -993,6 +993,9 @@ void remove_acked_job_exit(sge_gdi_ctx_c
 
          /* unchain pe task element from task list */
          lRemoveElem(lGetList(jatep, JAT_task_list), &petep);
+         if (!mconf_get_simulate_jobs()) {
+            job_write_spool_file(jep, ja_task_id, NULL, SPOOL_WITHIN_EXECD);
+         }
 
          /*
           * if this was the last pe_task of an exiting slave job
