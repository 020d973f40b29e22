Find a job's processes through sysctl(3).

- kinfo_proc holds 16 groups, so a user in more lost the tracking group and
  escaped accounting and qdel.
- Both loops read one entry past the table.
- Threads were listed as processes, each overwriting the last one's CPU time.
- CPU time was cut to whole seconds, RSS was in pages, and a new process took
  the previous one's usage as its start.
- A user whose primary group is wheel was never killed.

--- source/daemons/common/pdc.c.orig
+++ source/daemons/common/pdc.c
@@ -106,8 +106,6 @@ int main(int argc,char *argv[])
 #include <sys/sysctl.h>
 #include <sys/user.h>
 
-#include <fcntl.h>
-#include <kvm.h>
 #include <limits.h>
 #endif
 
@@ -194,6 +192,99 @@ char unixname[128];      /* the name of the booted kernel          */
 #define INCJOBPTR(ptr, nbyte) INCPTR(struct psJob_s, ptr, nbyte)
 #define INCPROCPTR(ptr, nbyte) INCPTR(struct psProc_s, ptr, nbyte)
 
+#if defined(FREEBSD)
+/* Returns a table that can grow while it is read, for the caller to free. */
+static void *read_sysctl(const int *mib, u_int depth, size_t *size)
+{
+   void *table = NULL;
+
+   while (sysctl(mib, depth, NULL, size, NULL, 0) == 0) {
+      *size += *size / 4;
+      if ((table = reallocf(table, *size)) == NULL)
+         break;
+      if (sysctl(mib, depth, table, size, NULL, 0) == 0)
+         return table;
+      if (errno != ENOMEM)
+         break;
+   }
+   free(table);
+   *size = 0;
+   return NULL;
+}
+
+/* KERN_PROC_ALL would list each thread, with only that thread's CPU time. */
+static struct kinfo_proc *list_processes(size_t *count)
+{
+   const int mib[] = { CTL_KERN, KERN_PROC, KERN_PROC_PROC };
+   struct kinfo_proc *procs = read_sysctl(mib, nitems(mib), count);
+
+   *count /= sizeof(*procs);
+   return procs;
+}
+
+/* Returns all groups of a process, for the caller to free. */
+static gid_t *list_groups(const struct kinfo_proc *proc, size_t *count)
+{
+   const int mib[] = { CTL_KERN, KERN_PROC, KERN_PROC_GROUPS, proc->ki_pid };
+   gid_t *groups;
+
+   if (proc->ki_cr_flags & KI_CRF_GRP_OVERFLOW) {
+      groups = read_sysctl(mib, nitems(mib), count);
+      *count /= sizeof(*groups);
+   } else {
+      groups = sge_malloc(sizeof(proc->ki_groups));
+      memcpy(groups, proc->ki_groups, sizeof(proc->ki_groups));
+      *count = proc->ki_ngroups;
+   }
+   return groups;
+}
+
+static double seconds(struct timeval time)
+{
+   return time.tv_sec + time.tv_usec / 1e6;
+}
+
+static proc_elem_t *find_or_add_process(job_elem_t *job_elem, const struct kinfo_proc *kp)
+{
+   lnk_link_t *link;
+   proc_elem_t *elem;
+
+   for (link = job_elem->procs.next; link != &job_elem->procs; link = link->next) {
+      elem = LNK_DATA(link, proc_elem_t, link);
+      /* A reused pid shows both signs: a clock step moves the start, and a new tick rate lowers the time. */
+      if (elem->proc.pd_pid == kp->ki_pid && (elem->proc.pd_pstart == kp->ki_start.tv_sec ||
+          elem->proc.pd_utime <= seconds(kp->ki_rusage.ru_utime)))
+         return elem;
+   }
+   elem = sge_malloc(sizeof(*elem));
+   memset(elem, 0, sizeof(*elem));
+   elem->proc.pd_length = sizeof(psProc_t);
+   elem->proc.pd_state = 1; /* active */
+   elem->proc.pd_pid = kp->ki_pid;
+   elem->vmem = kp->ki_size;
+   LNK_ADD(job_elem->procs.prev, &elem->link);
+   job_elem->job.jd_proccount++;
+   return elem;
+}
+
+static void record_usage(proc_elem_t *elem, const struct kinfo_proc *kp, time_t time_stamp)
+{
+   double utime = seconds(kp->ki_rusage.ru_utime);
+   double stime = seconds(kp->ki_rusage.ru_stime);
+   double cpu_since = utime + stime - elem->proc.pd_utime - elem->proc.pd_stime;
+
+   elem->mem = MAX(cpu_since, 0) * (elem->vmem + kp->ki_size) / 2;
+   elem->vmem = kp->ki_size;
+   elem->rss = (uint64) kp->ki_rssize * getpagesize();
+   elem->proc.pd_tstamp = time_stamp;
+   elem->proc.pd_pstart = kp->ki_start.tv_sec;
+   elem->proc.pd_utime = utime;
+   elem->proc.pd_stime = stime;
+   elem->proc.pd_uid = kp->ki_uid;
+   elem->proc.pd_gid = kp->ki_rgid;
+}
+#endif
+
 #if defined(LINUX) || defined(SOLARIS) || defined(ALPHA) || defined(FREEBSD) || defined(DARWIN)
 
 void pdc_kill_addgrpid(gid_t add_grp_id, int sig,
@@ -202,48 +293,38 @@ void pdc_kill_addgrpid(gid_t add_grp_id, int sig,
 #if defined(LINUX) || defined(SOLARIS) || defined(ALPHA)
    procfs_kill_addgrpid(add_grp_id, sig, shepherd_trace);      
 #elif defined(FREEBSD)
-   kvm_t *kd;
-   int i, nprocs;
+   size_t nprocs, ngroups, i, j;
    struct kinfo_proc *procs;
-   char kerrbuf[_POSIX2_LINE_MAX];
 
-   kd = kvm_openfiles(NULL, NULL, NULL, O_RDONLY, kerrbuf);
-   if (kd == NULL) {
-#if DEBUG
-      fprintf(stderr, "kvm_openfiles: error %s\n", kerrbuf);
-#endif
+   /* Zero means that the job has no tracking group; it is also wheel. */
+   if (add_grp_id == 0)
       return;
-   }
 
-   procs = kvm_getprocs(kd, KERN_PROC_ALL, 0, &nprocs);
-   if (procs == NULL) {
-#if DEBUG
-      fprintf(stderr, "kvm_getprocs: error %s\n", kvm_geterr(kd));
-#endif
-      kvm_close(kd);
-      return;
-   }
-   for (; nprocs >= 0; nprocs--, procs++) {
-      for (i = 0; i < procs->ki_ngroups; i++) {
-         if (procs->ki_groups[i] == add_grp_id) {
-            char err_str[256];
+   procs = list_processes(&nprocs);
+   for (i = 0; i < nprocs; i++) {
+      const struct kinfo_proc *kp = &procs[i];
+      gid_t *groups = list_groups(kp, &ngroups);
 
-            if (procs->ki_uid != 0 && procs->ki_ruid != 0 &&
-                procs->ki_svuid != 0 &&
-                procs->ki_rgid != 0 && procs->ki_svgid != 0) {
-               kill(procs->ki_pid, sig);
-               snprintf(err_str, sizeof(err_str), MSG_SGE_KILLINGPIDXY_UI,
-                        sge_u32c(procs->ki_pid), add_grp_id);
-	    } else {
-               snprintf(err_str, sizeof(err_str), MSG_SGE_DONOTKILLROOTPROCESSXY_UI,
-                        sge_u32c(procs->ki_pid), add_grp_id);
-	    }
-	    if (shepherd_trace)
-	       shepherd_trace(err_str);
-	 }
+      for (j = 0; j < ngroups; j++) {
+         char message[256];
+
+         if (groups[j] != add_grp_id)
+            continue;
+         if (kp->ki_uid != 0 || kp->ki_ruid != 0 || kp->ki_svuid != 0) {
+            kill(kp->ki_pid, sig);
+            snprintf(message, sizeof(message), MSG_SGE_KILLINGPIDXY_UI,
+                     sge_u32c(kp->ki_pid), add_grp_id);
+         } else {
+            snprintf(message, sizeof(message), MSG_SGE_DONOTKILLROOTPROCESSXY_UI,
+                     sge_u32c(kp->ki_pid), add_grp_id);
+         }
+         if (shepherd_trace)
+            shepherd_trace("%s", message);
+         break;
       }
+      free(groups);
    }
-   kvm_close(kd);
+   free(procs);
 #elif defined(DARWIN)
    int i, nprocs;
    struct kinfo_proc *procs;
@@ -1089,82 +1170,26 @@ static int psRetrieveOSJobData(void) {
    }
 #elif defined(FREEBSD)
    {
-      kvm_t *kd;
-      int i, nprocs;
-      struct kinfo_proc *procs;
-      char kerrbuf[_POSIX2_LINE_MAX];
-      job_elem_t *job_elem;
-      double old_time = 0.0;
-      uint64 old_vmem = 0;
+      size_t nprocs, ngroups, i, j;
+      struct kinfo_proc *procs = list_processes(&nprocs);
 
-      kd = kvm_openfiles(NULL, NULL, NULL, O_RDONLY, kerrbuf);
-      if (kd == NULL) {
-         DPRINTF(("kvm_openfiles: error %s\n", kerrbuf));
-         DRETURN(-1);
-      }
-
-      procs = kvm_getprocs(kd, KERN_PROC_ALL, 0, &nprocs);
       if (procs == NULL) {
-         DPRINTF(("kvm_getprocs: error %s\n", kvm_geterr(kd)));
-         kvm_close(kd);
+         DPRINTF(("cannot list processes: %s\n", strerror(errno)));
          DRETURN(-1);
       }
-      for (; nprocs >= 0; nprocs--, procs++) {
-         for (curr=job_list.next; curr != &job_list; curr=curr->next) {
-            job_elem = LNK_DATA(curr, job_elem_t, link);
-
-            for (i = 0; i < procs->ki_ngroups; i++) {
-               if (job_elem->job.jd_jid == procs->ki_groups[i]) {
-                  lnk_link_t  *curr2;
-                  proc_elem_t *proc_elem;
-                  int newprocess = 1;
-                  
-                  if (job_elem->job.jd_proccount != 0) {
-                     for (curr2=job_elem->procs.next; curr2 != &job_elem->procs; curr2=curr2->next) {
-                        proc_elem = LNK_DATA(curr2, proc_elem_t, link);
-
-                        if (proc_elem->proc.pd_pid == procs->ki_pid) {
-                           newprocess = 0;
-                           break;
-                        }
-                     }
-                  }
-                  if (newprocess) {
-                     proc_elem = malloc(sizeof(proc_elem_t));
-                     if (proc_elem == NULL) {
-                        kvm_close(kd);
-                        DRETURN(0);
-                     }
-
-                     memset(proc_elem, 0, sizeof(proc_elem_t));
-                     proc_elem->proc.pd_length = sizeof(psProc_t);
-                     proc_elem->proc.pd_state  = 1; /* active */
-                     proc_elem->proc.pd_pstart = procs->ki_start.tv_sec;
+      for (i = 0; i < nprocs; i++) {
+         gid_t *groups = list_groups(&procs[i], &ngroups);
 
-                     LNK_ADD(job_elem->procs.prev, &proc_elem->link);
-                     job_elem->job.jd_proccount++;
-                  } else {
-                     /* save previous usage data - needed to build delta usage */
-                     old_time = proc_elem->proc.pd_utime + proc_elem->proc.pd_stime;
-                     old_vmem  = proc_elem->vmem;
-                  }
-                  proc_elem->proc.pd_tstamp = time_stamp;
-                  proc_elem->proc.pd_pid    = procs->ki_pid;
-
-                  proc_elem->proc.pd_utime  = procs->ki_rusage.ru_utime.tv_sec;
-                  proc_elem->proc.pd_stime  = procs->ki_rusage.ru_stime.tv_sec;
+         for (j = 0; j < ngroups; j++) {
+            if ((curr = find_job(groups[j])) != NULL) {
+               job_elem_t *job_elem = LNK_DATA(curr, job_elem_t, link);
 
-                  proc_elem->proc.pd_uid    = procs->ki_uid;
-                  proc_elem->proc.pd_gid    = procs->ki_rgid;
-                  proc_elem->vmem           = procs->ki_size;
-                  proc_elem->rss            = procs->ki_rssize;
-                  proc_elem->mem = ((proc_elem->proc.pd_stime + proc_elem->proc.pd_utime) - old_time) *
-                                    ((old_vmem + proc_elem->vmem)/2);
-               }
+               record_usage(find_or_add_process(job_elem, &procs[i]), &procs[i], time_stamp);
             }
          }
+         free(groups);
       }
-      kvm_close(kd);
+      free(procs);
    }
 #elif defined(DARWIN)
    {
