Where it may not lock all that it was asked to test, memtester tries again with one page less, which
for gigabytes takes hours and leaves little tested. Test it all, unlocked, as when locking is forbidden.

--- memtester.c.orig
+++ memtester.c
@@ -326,18 +326,8 @@
             /* Try mlock */
             if (mlock((void *) aligned, bufsize) < 0) {
                 switch(errno) {
-                    case EAGAIN: /* BSDs */
-                        printf("over system/pre-process limit, reducing...\n");
-                        free((void *) buf);
-                        buf = NULL;
-                        wantbytes -= pagesize;
-                        break;
+                    case EAGAIN:
                     case ENOMEM:
-                        printf("too many pages, reducing...\n");
-                        free((void *) buf);
-                        buf = NULL;
-                        wantbytes -= pagesize;
-                        break;
                     case EPERM:
                         printf("insufficient permission.\n");
                         printf("Trying again, unlocked:\n");
