Run checkpoint and signal methods in the job's jail; see builtin_starter.c's patch.

--- source/daemons/shepherd/shepherd.c.orig
+++ source/daemons/shepherd/shepherd.c
@@ -182,6 +182,7 @@ static void set_ckpt_restart_command(con
 static void handle_job_pid(int ckpt_type, int pid, int *ckpt_pid);
 
 static int start_async_command(const char *descr, char *cmd);
+void enter_job_jail(void);
 static void start_clean_command(char *cmd);
 
 static pid_t start_token_cmd(int wait_for_finish, const char *cmd,
@@ -2943,6 +2944,7 @@ static int start_async_command(const cha
       bool skip_silently = false;
       
       shepherd_trace("starting %s command: %s", descr, cmd);
+      enter_job_jail();
       pid = getpid();
       setpgid(pid, pid);
       setrlimits(0);
