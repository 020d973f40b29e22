With SHARETREE_RESERVED_USAGE, charge a parallel job for just the slots that it holds, also
without accounting_summary. It was charged one for each process that qrsh started, and MPI
starts one on each node. Also report what a running job really uses, which the charge hides.

--- source/daemons/execd/load_avg.c.orig
+++ source/daemons/execd/load_avg.c
@@ -1046,6 +1046,9 @@ calculate_reserved_usage(const char* qua
                      lGetDouble(uep, UA_value) : 0;
             iow = ((uep=lGetElemStr(jul, UA_name, USAGE_ATTR_IOW))) ?
                      lGetDouble(uep, UA_value) : 0;
+            /* qmaster keeps what ended tasks had of a value that starts with acct_ */
+            add_usage(jr, "acct_used_cpu", NULL, usage_list_get_double_usage(jul, USAGE_ATTR_CPU, 0));
+            add_usage(jr, "used_maxvmem", NULL, usage_list_get_double_usage(jul, USAGE_ATTR_MAXVMEM, 0));
             lFreeList(&jul);
          }
       }
@@ -1304,7 +1307,11 @@ void build_reserved_usage(const u_long32
        *       - for the master task (1 slot)
        *       - for the individual pe tasks
        */
-      if (pe_task != NULL) {
+      const bool job_pays = mconf_get_sharetree_reserved_usage() && !mconf_get_acct_reserved_usage();
+
+      if (pe_task != NULL && job_pays) {
+         /* the master task is charged for every slot */
+      } else if (pe_task != NULL) {
          /*
           * A pe task occupies one slot,
           * we get the virtual memory information from the queue
@@ -1326,13 +1333,13 @@ void build_reserved_usage(const u_long32
          const lListElem *pe = lGetObject(ja_task, JAT_pe_object);
 
          /* sequential job, or loose integration, or tight integration with accounting_summary */
-         if (pe == NULL || !lGetBool(pe, PE_control_slaves) || lGetBool(pe, PE_accounting_summary)) {
+         if (pe == NULL || !lGetBool(pe, PE_control_slaves) || lGetBool(pe, PE_accounting_summary) || job_pays) {
             /* account for all gdil */
             const lListElem *master_gdil_ep = lFirst(gdil);
             for_each(gdil_ep, gdil) {
                slots = lGetUlong(gdil_ep, JG_slots);
                /* respect job_is_first_task, only once (for the master task gdil) */
-               if (pe != NULL && gdil_ep == master_gdil_ep && !lGetBool(pe, PE_job_is_first_task)) {
+               if (pe != NULL && gdil_ep == master_gdil_ep && !lGetBool(pe, PE_job_is_first_task) && !job_pays) {
                   slots++;
                }
                slots_total += slots;
