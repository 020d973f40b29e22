/* What the host is, and its clocks. */
#include <sys/time.h>

static g_val_t
sysctl_text(const char *name)
{
	g_val_t value = {.str = "unknown"};
	size_t size = sizeof(value.str) - 1;

	sysctlbyname(name, value.str, &size, NULL, 0);
	return value;
}

g_val_t machine_type_func(void) { return sysctl_text("hw.machine"); }
g_val_t os_name_func(void) { return sysctl_text("kern.ostype"); }
g_val_t os_release_func(void) { return sysctl_text("kern.osrelease"); }
g_val_t sys_clock_func(void) { return (g_val_t){.uint32 = time(NULL)}; }

g_val_t
boottime_func(void)
{
	struct timeval booted = {0};
	size_t size = sizeof(booted);

	sysctlbyname("kern.boottime", &booted, &size, NULL, 0);
	return (g_val_t){.uint32 = booted.tv_sec};
}
