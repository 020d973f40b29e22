Have every thread of a DRMAA client use MUNGE. The security mode is kept for each
thread, and was set only in the one that began the session.

--- source/libs/japi/japi.c.orig
+++ source/libs/japi/japi.c
@@ -406,6 +406,11 @@
       lFreeList(&alp);
       DRETURN(DRMAA_ERRNO_INTERNAL_ERROR);
    }
+   if (gdi_errno == AE_ALREADY_SETUP) {
+      sge_bootstrap_state_class_t *bootstrap = ctx->get_sge_bootstrap_state(ctx);
+
+      feature_initialize_from_string(bootstrap->get_security_mode(bootstrap));
+   }
 
    DRETURN(DRMAA_ERRNO_SUCCESS);
 }
