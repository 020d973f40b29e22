/* CPU time in percent of all cores, load averages and threads. */
#include <sys/proc.h>
#include <sys/resource.h>
#include <sys/user.h>

static long ticks_since_boot[CPUSTATES], recent_ticks[CPUSTATES];

static void
sample_ticks(void)
{
	static double sampled;
	long now[CPUSTATES];
	size_t size = sizeof(now);

	if (uptime() - sampled < SAMPLE_LIFE || sysctlbyname("kern.cp_time", now, &size, NULL, 0) == -1)
		return;
	sampled = uptime();
	for (int state = 0; state < CPUSTATES; state++) {
		recent_ticks[state] = now[state] - ticks_since_boot[state];
		ticks_since_boot[state] = now[state];
	}
}

static float
share(const long *ticks, int state)
{
	long total = 0;

	sample_ticks();
	for (int i = 0; i < CPUSTATES; i++)
		total += ticks[i];
	return total > 0 ? 100.0 * ticks[state] / total : 0;
}

g_val_t cpu_user_func(void) { return (g_val_t){.f = share(recent_ticks, CP_USER)}; }
g_val_t cpu_nice_func(void) { return (g_val_t){.f = share(recent_ticks, CP_NICE)}; }
g_val_t cpu_intr_func(void) { return (g_val_t){.f = share(recent_ticks, CP_INTR)}; }
g_val_t cpu_idle_func(void) { return (g_val_t){.f = share(recent_ticks, CP_IDLE)}; }
g_val_t cpu_aidle_func(void) { return (g_val_t){.f = share(ticks_since_boot, CP_IDLE)}; }

/* As on Linux, interrupts count as system time, so that user, nice, system and idle make 100. */
g_val_t
cpu_system_func(void)
{
	return (g_val_t){.f = share(recent_ticks, CP_SYS) + share(recent_ticks, CP_INTR)};
}

/* FreeBSD keeps no such states: the first two are in idle time and the last is in interrupt time. */
g_val_t cpu_wio_func(void) { return (g_val_t){.f = 0}; }
g_val_t cpu_steal_func(void) { return (g_val_t){.f = 0}; }
g_val_t cpu_sintr_func(void) { return (g_val_t){.f = 0}; }

g_val_t cpu_num_func(void) { return (g_val_t){.uint16 = sysctl_number("hw.ncpu")}; }

/* The top speed in MHz. cpufreq lists "MHz/mW" pairs, fastest first. */
g_val_t
cpu_speed_func(void)
{
	size_t size;
	char *levels = sysctl_table("dev.cpu.0.freq_levels", &size);
	uint32_t mhz = size > 0 ? strtoul(levels, NULL, 10) : 0;

	free(levels);
	return (g_val_t){.uint32 = mhz > 0 ? mhz : sysctl_number("machdep.tsc_freq") / 1000000};
}

static g_val_t
load_average(int which)
{
	double load[3] = {0};

	getloadavg(load, nitems(load));
	return (g_val_t){.f = load[which]};
}

g_val_t load_one_func(void) { return load_average(0); }
g_val_t load_five_func(void) { return load_average(1); }
g_val_t load_fifteen_func(void) { return load_average(2); }

/* Linux counts threads under the name of processes. Idle threads and gmond do not count as running. */
static g_val_t
count_threads(int running_only)
{
	size_t size;
	struct kinfo_proc *threads = sysctl_table("kern.proc.proc_td", &size);
	pid_t self = getpid();
	uint32_t count = 0;

	for (size_t i = 0; i < size / sizeof(*threads); i++)
		count += !running_only || (threads[i].ki_stat == SRUN && threads[i].ki_pid != self &&
		    (threads[i].ki_tdflags & (TDF_IDLETD | TDF_NOLOAD)) == 0);
	free(threads);
	return (g_val_t){.uint32 = count};
}

g_val_t proc_run_func(void) { return count_threads(1); }
g_val_t proc_total_func(void) { return count_threads(0); }
