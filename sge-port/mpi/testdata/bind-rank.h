/* How both MPIs' launchers bind a rank when the user has not said how. */
#include <sys/param.h>
#include <sys/cpuset.h>
#include <sys/sysctl.h>

/* Outside a jail, the CPUs that a process may use are other jobs' too. */
static int
has_own_cpus(void)
{
	int jailed = 0;
	size_t size = sizeof(jailed);

	return sysctlbyname("security.jail.jailed", &jailed, &size, NULL, 0) == 0 && jailed;
}

/*
 * Binds this process, which is about to become one of a node's ranks, to its share of the CPUs.
 * Shares that do not come out even overlap, so that no rank has less than its part for its threads.
 * Ranks that outnumber the CPUs are left to the kernel, which can move them as they wait.
 */
static void
bind_rank(int rank, int ranks)
{
	cpuset_t all, share;
	int count, first, end, seen = 0;

	if (!has_own_cpus() || cpuset_getaffinity(CPU_LEVEL_WHICH, CPU_WHICH_PID, -1, sizeof(all), &all) != 0)
		return;
	count = CPU_COUNT(&all);
	if (rank < 0 || rank >= ranks || ranks > count)
		return;
	first = rank * count / ranks;
	end = howmany((rank + 1) * count, ranks);
	CPU_ZERO(&share);
	for (int cpu = 0; seen < end; cpu++)
		if (CPU_ISSET(cpu, &all) && seen++ >= first)
			CPU_SET(cpu, &share);
	/* A rank that stays unbound is only slower. */
	(void)cpuset_setaffinity(CPU_LEVEL_WHICH, CPU_WHICH_PID, -1, sizeof(share), &share);
}
