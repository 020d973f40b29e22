_POSIX_C_SOURCE hides u_int.

--- source/libs/uti/sge_time.c.orig
+++ source/libs/uti/sge_time.c
@@ -30,7 +30,6 @@
  ************************************************************************/
 /*___INFO__MARK_END__*/
 
-#define _POSIX_C_SOURCE 200112L /* try to avoid old nanosleep returning void */
 #include <stdlib.h>
 #include <stdio.h>
 #include <time.h>
