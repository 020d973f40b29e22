While waiting for qmaster's answer, take no other peer's message for a protocol error.
A task request that reached a starting execd kept it from ever registering.

--- source/libs/comm/cl_commlib.c.orig
+++ source/libs/comm/cl_commlib.c
@@ -5211,7 +5211,10 @@ int cl_commlib_receive_message(cl_com_ha
                      if(message_elem->message->message_response_id != response_mid) {
                         /* if the response_mid parameter is set we can't return this message because
                            the response id is not the same. -> We have to wait for the correct message */
-                        if ( response_mid > connection->last_send_message_id || connection->last_send_message_id == 0 ) {
+                        const bool from_other = component_name != NULL && component_name[0] != '\0'
+                           && strcmp(component_name, connection->remote->comp_name) != 0;
+
+                        if (!from_other && (response_mid > connection->last_send_message_id || connection->last_send_message_id == 0)) {
                            CL_LOG(CL_LOG_WARNING, "protocol error: can't wait for unsent message!!!");
                            cl_raw_list_unlock(connection->received_message_list);
                            cl_raw_list_unlock(handle->received_message_queue);
