Without MAP_NOSYNC, FreeBSD keeps writing the ranks' shared memory to the disk that holds TMPDIR.

--- opal/mca/shmem/mmap/shmem_mmap_module.c.orig
+++ opal/mca/shmem/mmap/shmem_mmap_module.c
@@ -412,5 +412,5 @@
     if (MAP_FAILED == (seg_hdrp = (opal_shmem_seg_hdr_t *)
                                   mmap(NULL, real_size,
-                                       PROT_READ | PROT_WRITE, MAP_SHARED,
+                                       PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NOSYNC,
                                        ds_buf->seg_id, 0))) {
         int err = errno;
@@ -503,5 +503,5 @@
         if (MAP_FAILED == (ds_buf->seg_base_addr = (unsigned char *)
                               mmap(NULL, ds_buf->seg_size,
-                                   PROT_READ | PROT_WRITE, MAP_SHARED,
+                                   PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NOSYNC,
                                    ds_buf->seg_id, 0))) {
             int err = errno;
