FreeBSD has no /dev/shm, and a node's /tmp may be small or on a disk. Use POSIX shared memory.

--- src/mpl/src/shm/mpl_shm_mmap.c.orig
+++ src/mpl/src/shm/mpl_shm_mmap.c
@@ -70,24 +70,21 @@
 
     if (flag & MPLI_SHM_FLAG_SHM_CREATE) {
-        char dev_shm_fname[] = "/dev/shm/mpich_shar_tmpXXXXXX";
-        char tmp_fname[] = "/tmp/mpich_shar_tmpXXXXXX";
-        char *chosen_fname = NULL;
-
-        chosen_fname = dev_shm_fname;
-        lhnd = mkstemp(chosen_fname);
+        char chosen_fname[32];
+
+        do {
+            snprintf(chosen_fname, sizeof(chosen_fname), "/mpich_shar_%08x", arc4random());
+            lhnd = shm_open(chosen_fname, O_RDWR | O_CREAT | O_EXCL, 0600);
+        } while (lhnd == -1 && errno == EEXIST);
         if (lhnd == -1) {
-            chosen_fname = tmp_fname;
-            lhnd = mkstemp(chosen_fname);
-            if (lhnd == -1) {
-                rc = MPL_ERR_SHM_INTERN;
-                goto fn_fail;
-            }
+            rc = MPL_ERR_SHM_INTERN;
+            goto fn_fail;
         }
 
         MPLI_shm_lhnd_set(hnd, lhnd);
-        rc = (MPLI_shm_lhnd_t) lseek(lhnd, seg_sz - 1, SEEK_SET);
-        do {
-            rc = (int) write(lhnd, "", 1);
-        } while ((rc == -1) && (errno == EINTR));
+        if (ftruncate(lhnd, seg_sz) == -1) {
+            shm_unlink(chosen_fname);
+            rc = MPL_ERR_SHM_INTERN;
+            goto fn_fail;
+        }
 
         rc = MPLI_shm_ghnd_alloc(hnd, MPL_MEM_SHM);
@@ -102,5 +99,5 @@
         /* Open an existing shared memory seg */
         if (!MPLI_shm_lhnd_is_valid(hnd)) {
-            lhnd = open(MPLI_shm_ghnd_get_by_ref(hnd), O_RDWR);
+            lhnd = shm_open(MPLI_shm_ghnd_get_by_ref(hnd), O_RDWR, 0);
             if (lhnd == -1) {
                 rc = MPL_ERR_SHM_INTERN;
@@ -237,5 +234,5 @@
     int rc = -1;
 
-    rc = unlink(MPLI_shm_ghnd_get_by_ref(hnd));
+    rc = shm_unlink(MPLI_shm_ghnd_get_by_ref(hnd));
 
     return (rc == 0) ? MPL_SUCCESS : MPL_ERR_SHM_INTERN;
