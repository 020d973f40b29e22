Close descriptors with closefrom(2): their limit grows with memory, into the
millions, and execd does this for each job.

--- source/libs/uti/sge_os.c.orig
+++ source/libs/uti/sge_os.c
@@ -522,9 +522,7 @@ void sge_close_all_fds(int* keep_open, unsigned long nr_of_keep_open_entries) {
    int fd = 0;
    if (keep_open == NULL) {
       /* if we do not have any keep_open we can delete all fds */
-      for (fd = 0; fd < maxfd; fd++) {
-         sge_close_fd(fd);
-      }
+      closefrom(0);
    } else {
       int           current_fd_keep_open  = 0;
       unsigned long keep_open_array_index = 0;
@@ -555,9 +553,7 @@ void sge_close_all_fds(int* keep_open, unsigned long nr_of_keep_open_entries) {
       }
       
       /* Now close up to fd nr (max_fd - 1)  */
-      for (fd = current_fd_to_close; fd < maxfd; fd++) {
-         sge_close_fd(fd);
-      }
+      closefrom(current_fd_to_close);
    }
 }
 
