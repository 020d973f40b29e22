On FreeBSD, only <sys/stat.h> defines S_IRUSR.

--- ompi/mca/sharedfp/sm/sharedfp_sm.c.orig
+++ ompi/mca/sharedfp/sm/sharedfp_sm.c
@@ -27,6 +27,7 @@
  */
 
 #include "ompi_config.h"
+#include <sys/stat.h>
 #include "mpi.h"
 #include "ompi/mca/sharedfp/sharedfp.h"
 #include "ompi/mca/sharedfp/base/base.h"
