/* Memory and swap, in KiB. */
#include <vm/vm_param.h>

static g_val_t
kib(double bytes)
{
	return (g_val_t){.f = bytes / 1024};
}

static double
page_bytes(const char *counter)
{
	return (double)sysctl_number(counter) * getpagesize();
}

g_val_t mem_total_func(void) { return kib(sysctl_number("hw.physmem")); }
g_val_t mem_free_func(void) { return kib(page_bytes("vm.stats.vm.v_free_count")); }
g_val_t mem_buffers_func(void) { return kib(sysctl_number("vfs.bufspace")); }

/* What the kernel reclaims first: inactive pages, and ZFS's cache where there is one. */
g_val_t
mem_cached_func(void)
{
	return kib(page_bytes("vm.stats.vm.v_inactive_count") + sysctl_number("kstat.zfs.misc.arcstats.size"));
}

/* Ganglia's graphs subtract this from the total, and on Linux it has been 0 since 2.6. */
g_val_t mem_shared_func(void) { return kib(0); }

static g_val_t
swap_space(int free_only)
{
	int mib[CTL_MAXNAME];
	size_t depth = nitems(mib) - 1;
	double pages = 0;

	if (sysctlnametomib("vm.swap_info", mib, &depth) == -1)
		return kib(0);
	for (mib[depth] = 0;; mib[depth]++) {
		struct xswdev device;
		size_t size = sizeof(device);

		if (sysctl(mib, depth + 1, &device, &size, NULL, 0) == -1)
			return kib(pages * getpagesize());
		pages += device.xsw_nblks - (free_only ? device.xsw_used : 0);
	}
}

g_val_t swap_total_func(void) { return swap_space(0); }
g_val_t swap_free_func(void) { return swap_space(1); }
