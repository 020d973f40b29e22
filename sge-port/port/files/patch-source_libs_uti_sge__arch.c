Work without SGE_ROOT in the environment.

--- source/libs/uti/sge_arch.c.orig
+++ source/libs/uti/sge_arch.c
@@ -116,7 +116,7 @@ const char *sge_get_root_dir(int do_exit, char *buffer, size_t size, int do_erro
    /*
     * Read some env variables
     */
-   sge_root = getenv("SGE_ROOT");
+   sge_root = getenv("SGE_ROOT") ? getenv("SGE_ROOT") : DEFAULT_SGE_ROOT;
 
    /*
     * Check the env variables
