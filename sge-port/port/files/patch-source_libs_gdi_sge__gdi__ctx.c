Work without SGE_ROOT in the environment.

--- source/libs/gdi/sge_gdi_ctx.c.orig
+++ source/libs/gdi/sge_gdi_ctx.c
@@ -1929,7 +1929,7 @@ sge_setup2(sge_gdi_ctx_class_t **context, u_long32 progid, u_long32 thread_id,
    ** TODO:
    ** get the environment for now here  -> sge_env_class_t should be enhanced and used instead as input param
    */
-   sge_root = getenv("SGE_ROOT");
+   sge_root = getenv("SGE_ROOT") ? getenv("SGE_ROOT") : DEFAULT_SGE_ROOT;
    if (sge_root == NULL) {
       answer_list_add_sprintf(alpp, STATUS_ESEMANTIC, 
                               ANSWER_QUALITY_CRITICAL, "%s", MSG_SGEROOTNOTSET);
