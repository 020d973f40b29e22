Close descriptors with closefrom(2): their limit grows with memory, into the
millions. Put /usr/local/bin on an interactive session's PATH.

--- source/daemons/shepherd/builtin_starter.c.orig
+++ source/daemons/shepherd/builtin_starter.c
@@ -102,7 +102,7 @@ extern char **environ;
 
 static void close_fds_from(int first) {
    int i;
-   int fdmax = sysconf(_SC_OPEN_MAX);
+   const int fdmax = 1024;      /* above the trace files, which are opened first */
 
    shepherd_trace("closing all filedescriptors");
    shepherd_trace("further messages are in \"error\" and \"trace\"");
@@ -116,6 +116,7 @@ static void close_fds_from(int first) {
     * These files will be closed automatically in the exec() call
     * due to the FD_CLOEXEC flag.
     */
+   closefrom(fdmax);
    for (i=first ; i < fdmax; i++) {
       if (!is_shepherd_trace_fd(i)) {
          SGE_CLOSE(i);
@@ -1943,7 +1944,7 @@ static void start_qlogin_job(const char *shell_path)
 
    /* This used to be set explicitly for a long list of targets, and
       default to /usr/bin, but there seems no reason to exclude /bin.  */
-   my_env[i++] = strcat(path, "/bin:/usr/bin");
+   my_env[i++] = strcat(path, SGE_DEFAULT_PATH);
    my_env[i] = NULL;
 
    sge_free(&buffer);
