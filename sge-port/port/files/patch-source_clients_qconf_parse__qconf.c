Let a submit host use the options that only show. qmaster allows it that, and
itself refuses a change from any host but an admin host.

--- source/clients/qconf/parse_qconf.c.orig
+++ source/clients/qconf/parse_qconf.c
@@ -193,7 +193,9 @@ int sge_parse_qconf(sge_gdi_ctx_class_t
 
    /* Any actions require being on an admin host.  Check here rather
       than for each case below.  */
-   qconf_is_adminhost(ctx, qualified_hostname);
+   if (strncmp("-s", *argv, 2) != 0) {
+      qconf_is_adminhost(ctx, qualified_hostname);
+   }
 
    /* now start from beginning */
    spp = argv;
