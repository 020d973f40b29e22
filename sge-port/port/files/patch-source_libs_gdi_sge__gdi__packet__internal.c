Have execd get its MUNGE credentials as root, which qmaster accepts of a daemon.
A credential holds numbers, and sgeadmin's are another account's on a Debian head.

--- source/libs/gdi/sge_gdi_packet_internal.c.orig
+++ source/libs/gdi/sge_gdi_packet_internal.c
@@ -32,6 +32,7 @@
 
 #include <stdlib.h>
 #include <string.h>
+#include <unistd.h>
 
 #ifdef KERBEROS
 #  include "krb_lib.h"
@@ -45,6 +46,7 @@
 #include "uti/sge_rmon.h"
 #include "uti/sge_log.h"
 #include "uti/sge_tq.h"
+#include "uti/sge_prog.h"
 #include "uti/sge_string.h"
 
 #include "gdi/sge_gdi2.h"
@@ -476,6 +478,14 @@ sge_gdi_packet_execute_external(sge_gdi_
        }
     }
 
+   const uid_t euid = geteuid();
+   const gid_t egid = getegid();
+   const bool as_root = ctx->get_who(ctx) == EXECD && seteuid(0) == 0;
+
+   if (as_root && setegid(0) != 0) {
+      abort();
+   }
+
    /* 
     * pack packet into packbuffer
     */ 
@@ -503,6 +513,9 @@ sge_gdi_packet_execute_external(sge_gdi_
    if (ret) {
       ret = sge_gdi_packet_pack(packet, answer_list, &pb);
    }
+   if (as_root && (setegid(egid) != 0 || seteuid(euid) != 0)) {
+      abort();
+   }
 
    /* 
     * send packbuffer to master. keep care that user does not see
