/*
 * libmetrics for FreeBSD 14 and later, in place of Ganglia's own file. Units
 * and meanings follow the Linux metrics, so one graph can show both systems.
 *
 * Ganglia's makefile compiles this one name, hence the includes at the end.
 */
#include <sys/param.h>
#include <sys/sysctl.h>

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "libmetrics.h"

/* gmond asks for a group's metrics one by one. Those within this many seconds share a sample. */
#define SAMPLE_LIFE	0.5

static double
uptime(void)
{
	struct timespec now;

	clock_gettime(CLOCK_UPTIME, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

/* An unsigned sysctl of 32 or 64 bits, or 0 if the kernel lacks it. */
static uint64_t
sysctl_number(const char *name)
{
	union { uint32_t narrow; uint64_t wide; } number;
	size_t size = sizeof(number);

	if (sysctlbyname(name, &number, &size, NULL, 0) == -1)
		return 0;
	return size == sizeof(number.wide) ? number.wide : number.narrow;
}

/* A sysctl of any length, for the caller to free. On failure, *size is 0. */
static void *
sysctl_table(const char *name, size_t *size)
{
	void *table = NULL;

	if (sysctlbyname(name, NULL, size, NULL, 0) == -1 ||
	    (table = malloc(*size += *size / 4 + 4096)) == NULL ||	/* It may grow meanwhile. */
	    sysctlbyname(name, table, size, NULL, 0) == -1)
		*size = 0;
	return table;
}

g_val_t
metric_init(void)
{
	return (g_val_t){.int32 = SYNAPSE_SUCCESS};
}

#include "cpu.c"
#include "disk.c"
#include "memory.c"
#include "network.c"
#include "system.c"
