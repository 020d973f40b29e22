Take a finished task of a parallel job out of execd's spool. A restarted execd
took it for running, and never gave its slot back.

While it has an earlier execd's jobs, execd looks for their shepherds in a list from
ps. One of its own that was just starting was not in it, and the job was taken for dead.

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
@@ -1369,6 +1372,7 @@ examine_job_task_from_file(sge_gdi_ctx_c
    SGE_STRUCT_STAT statbuf;
    char fname[SGE_PATH_MAX];
    pid_t pid;           /* pid of shepherd */
+   siginfo_t child;
    char err_str[1024];
    u_long32 jobid, jataskid;
    const char *pe_task_id_str = NULL;
@@ -1447,7 +1451,8 @@ examine_job_task_from_file(sge_gdi_ctx_c
    FCLOSE_IGNORE_ERROR(fp);
 
    /* look whether shepherd is still alive */ 
-   shepherd_alive = sge_contains_pid(pid, pids, npids);
+   shepherd_alive = sge_contains_pid(pid, pids, npids)
+      || waitid(P_PID, pid, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
 
    /* report this information */
    if (shepherd_alive) {
