Let only managers stop the scheduler. Upstream checks nobody for "qconf -kt", and
for "qconf -ks" and "-kec 1" only after it has stopped.

--- source/daemons/qmaster/sge_c_gdi.c.orig
+++ source/daemons/qmaster/sge_c_gdi.c
@@ -1010,6 +1010,11 @@ sge_gdi_tigger_thread_state_transition(s
    lList **answer_list = &(task->answer_list);
 
    DENTER(TOP_LAYER, "sge_gdi_tigger_thread_state_transition");
+   if (!manop_is_manager(packet->user)) {
+      ERROR((SGE_EVENT, MSG_SGETEXT_MUSTBEMANAGER_S, packet->user));
+      answer_list_add(answer_list, SGE_EVENT, STATUS_ENOMGR, ANSWER_QUALITY_ERROR);
+      DRETURN_VOID;
+   }
    for_each (elem, task->data_list) {
       const char *name = lGetString(elem, ID_str);
       sge_thread_state_transitions_t action = (sge_thread_state_transitions_t) lGetUlong(elem, ID_action);
@@ -1112,7 +1117,7 @@ sge_gdi_shutdown_event_client(sge_gdi_ct
       }
 
       /* thread shutdown */
-      if (client_id == EV_ID_SCHEDD) {
+      if (client_id == EV_ID_SCHEDD && manop_is_manager(packet->user)) {
          sge_scheduler_terminate(ctx, NULL);
       }
 
