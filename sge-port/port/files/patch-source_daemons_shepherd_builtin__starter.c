Close descriptors with closefrom(2): their limit grows with memory, into the
millions. Put /usr/local/bin on an interactive session's PATH. Move what the
shepherd starts into the jail that SGE_JOB_JID names, so that the job's limits
never reach the shepherd, which must outlive the job to report its end.

--- source/daemons/shepherd/builtin_starter.c.orig
+++ source/daemons/shepherd/builtin_starter.c
@@ -39,6 +39,8 @@
 #include <sys/resource.h>
 #include <fcntl.h>
 #include <pwd.h>
+#include <sys/param.h>
+#include <sys/jail.h>
 #include <errno.h>
 #include <ctype.h>
 #include <limits.h>
@@ -100,9 +102,22 @@ extern int  shepherd_state;
 extern char shepherd_job_dir[];
 extern char **environ;
 
+void enter_job_jail(void) {
+   const char *jid = getenv("SGE_JOB_JID");
+   char spool[SGE_PATH_MAX];
+
+   if (jid == NULL)
+      return;
+   sge_switch2start_user();
+   if (getcwd(spool, sizeof(spool)) == NULL || jail_attach(atoi(jid)) != 0 || chdir(spool) != 0)
+      shepherd_error(1, "can't enter jail %s: %s", jid, strerror(errno));
+   sge_switch2admin_user();
+   unsetenv("SGE_JOB_JID");
+}
+
 static void close_fds_from(int first) {
    int i;
-   int fdmax = sysconf(_SC_OPEN_MAX);
+   const int fdmax = 1024;      /* above the trace files, which are opened first */
 
    shepherd_trace("closing all filedescriptors");
    shepherd_trace("further messages are in \"error\" and \"trace\"");
@@ -116,6 +131,7 @@ static void close_fds_from(int first) {
     * These files will be closed automatically in the exec() call
     * due to the FD_CLOEXEC flag.
     */
+   closefrom(fdmax);
    for (i=first ; i < fdmax; i++) {
       if (!is_shepherd_trace_fd(i)) {
          SGE_CLOSE(i);
@@ -213,6 +229,8 @@ void son(const char *childname, char *sc
 
    foreground = 0; /* VX sends SIGTTOU if trace messages go to foreground */
 
+   enter_job_jail();
+
    /* From here only the son --------------------------------------*/
    if (!script_file) {
       /* output error and exit */
@@ -1943,7 +1961,7 @@ static void start_qlogin_job(const char
 
    /* This used to be set explicitly for a long list of targets, and
       default to /usr/bin, but there seems no reason to exclude /bin.  */
-   my_env[i++] = strcat(path, "/bin:/usr/bin");
+   my_env[i++] = strcat(path, SGE_DEFAULT_PATH);
    my_env[i] = NULL;
 
    sge_free(&buffer);
