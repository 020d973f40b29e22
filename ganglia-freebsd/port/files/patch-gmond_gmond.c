APR's cleanup functions take void * and return a status; clang refuses the mismatch.

--- gmond/gmond.c.orig
+++ gmond/gmond.c
@@ -1675,14 +1675,15 @@
   return APR_SUCCESS;
 }
 
-static void
-zstream_destroy( z_stream *strm )
+static apr_status_t
+zstream_destroy( void *strm )
 {
   if (strm)
     {
       deflateEnd(strm);
       free (strm);
     }
+  return APR_SUCCESS;
 }
 
 static apr_status_t
