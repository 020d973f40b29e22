There is no /dev/ptmx without pty(4). An interactive job failed for want of
it, and put its queue in the error state.

--- source/libs/uti/sge_pty.c.orig
+++ source/libs/uti/sge_pty.c
@@ -140,7 +140,11 @@ int ptym_open(char *pts_name)
 #endif
 
    strcpy(pts_name, default_pts_name);   /* in case open fails */
+#if defined(FREEBSD)
+   if ((fdm = posix_openpt(O_RDWR | O_NOCTTY)) < 0) {
+#else
    if ((fdm = open(pts_name, O_RDWR)) < 0) {
+#endif
       return -1;
    }
 
