Unless the user says how to bind ranks, give each its share of the job's CPUs.

--- src/pm/hydra/tools/topo/topo.c.orig
+++ src/pm/hydra/tools/topo/topo.c
@@ -6,4 +6,5 @@
 #include "hydra.h"
 #include "topo.h"
+#include "bind-rank.h"
 
 #if defined HAVE_HWLOC
@@ -14,4 +15,5 @@
 
 static int ignore_binding = 0;
+static int share_cpus = 0;
 
 HYD_status HYDT_topo_init(char *user_topolib, char *user_binding, char *user_mapping,
@@ -50,4 +52,5 @@
         membind = NULL;
 
+    share_cpus = !binding;
     if (!binding || !strcmp(binding, "none")) {
         ignore_binding = 1;
@@ -78,4 +81,7 @@
 
     HYDU_FUNC_ENTER();
+
+    if (share_cpus && getenv("MPI_LOCALNRANKS"))
+        bind_rank(idx, atoi(getenv("MPI_LOCALNRANKS")));
 
     if (idx < 0 || ignore_binding)
