FreeBSD declares pthread_setaffinity_np in a header of its own.

--- src/mpl/src/thread/mpl_thread_posix.c.orig
+++ src/mpl/src/thread/mpl_thread_posix.c
@@ -5,6 +5,7 @@
 
 #include "mpl.h"
 #include <sched.h>
+#include <pthread_np.h>
 
 MPL_SUPPRESS_OSX_HAS_NO_SYMBOLS_WARNING;
 
