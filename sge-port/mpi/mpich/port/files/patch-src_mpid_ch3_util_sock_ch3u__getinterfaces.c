The sock channel ignores the card that mpiexec names. Have it use the card of -iface,
or else the address of the name that the scheduler gave.

--- src/mpid/ch3/util/sock/ch3u_getinterfaces.c.orig
+++ src/mpid/ch3/util/sock/ch3u_getinterfaces.c
@@ -94,2 +94,5 @@
 	 
+    if (!ifname_string)
+	ifname_string = getenv("MPIR_CVAR_CH3_INTERFACE_HOSTNAME");
+
     if (!ifname_string) {
@@ -103,4 +106,7 @@
 
-        ret = MPL_get_sockaddr_iface(NULL, p_addr);
+        ret = MPL_get_sockaddr_iface(getenv("MPIR_CVAR_NEMESIS_TCP_NETWORK_IFACE"), p_addr);
         ifaddrFound = (ret == 0);
+        /* Peers connect to this text, and not to the address beside it. */
+        if (ifaddrFound && getenv("MPIR_CVAR_NEMESIS_TCP_NETWORK_IFACE"))
+            MPL_sockaddr_to_str(p_addr, ifname, maxIfname);
     }
