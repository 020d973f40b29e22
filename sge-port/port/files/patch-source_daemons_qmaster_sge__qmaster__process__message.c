Do not carry out a request that failed authentication. Upstream reports the failure,
and then acts for whichever user an earlier request left in that memory.

--- source/daemons/qmaster/sge_qmaster_process_message.c.orig
+++ source/daemons/qmaster/sge_qmaster_process_message.c
@@ -223,8 +223,18 @@ do_gdi_packet(sge_gdi_ctx_class_t *ctx,
                    packet->commproc, (int)packet->commproc_id));
          answer_list_add(&(packet->first_task->answer_list), SGE_EVENT, 
                          STATUS_ENOSUCHUSER, ANSWER_QUALITY_ERROR); 
+         local_ret = false;
       }
    }
+   if (!local_ret) {
+      sge_gdi_task_class_t *task;
+
+      /* A worker answers a task that has no command, and does nothing else. */
+      for (task = packet->first_task; task != NULL; task = task->next) {
+         task->command = 0;
+      }
+      packet->user[0] = packet->group[0] = '\0';
+   }
 
    /*
     * EB: TODO: CLEANUP: Handle permission checks in listener not in worker thread.
