/* Traffic per second on the physical interfaces. The first sample is the mean since boot. */
#include <sys/socket.h>
#include <net/if.h>
#include <net/if_types.h>

#include <ifaddrs.h>

enum { BYTES_IN, BYTES_OUT, PACKETS_IN, PACKETS_OUT, COUNTERS };

struct links {
	uint64_t counters[COUNTERS];
	uint32_t least_mtu;
};

/*
 * VLANs, bridges and tunnels would count their cards' traffic again. An aggregate
 * counts in place of its ports, to which the kernel gives a type of their own.
 */
static int
is_physical(const struct ifaddrs *link)
{
	const struct if_data *data = link->ifa_data;

	return link->ifa_addr->sa_family == AF_LINK &&
	    (data->ifi_type == IFT_ETHER || data->ifi_type == IFT_INFINIBAND);
}

static int
read_links(struct links *sum)
{
	struct ifaddrs *all;

	*sum = (struct links){0};
	if (getifaddrs(&all) == -1)
		return -1;
	for (struct ifaddrs *link = all; link != NULL; link = link->ifa_next) {
		const struct if_data *data = link->ifa_data;

		if (!is_physical(link))
			continue;
		sum->counters[BYTES_IN] += data->ifi_ibytes;
		sum->counters[BYTES_OUT] += data->ifi_obytes;
		sum->counters[PACKETS_IN] += data->ifi_ipackets;
		sum->counters[PACKETS_OUT] += data->ifi_opackets;
		if ((link->ifa_flags & IFF_UP) && (sum->least_mtu == 0 || data->ifi_mtu < sum->least_mtu))
			sum->least_mtu = data->ifi_mtu;
	}
	freeifaddrs(all);
	return 0;
}

static g_val_t
rate(int counter)
{
	static struct links before;
	static double sampled, rates[COUNTERS];
	double elapsed = uptime() - sampled;
	struct links now;

	if (elapsed >= SAMPLE_LIFE && read_links(&now) == 0) {
		/* The sum falls when an interface goes away. */
		for (int i = 0; i < COUNTERS; i++)
			rates[i] = (now.counters[i] - MIN(before.counters[i], now.counters[i])) / elapsed;
		before = now;
		sampled += elapsed;
	}
	return (g_val_t){.f = rates[counter]};
}

g_val_t bytes_in_func(void) { return rate(BYTES_IN); }
g_val_t bytes_out_func(void) { return rate(BYTES_OUT); }
g_val_t pkts_in_func(void) { return rate(PACKETS_IN); }
g_val_t pkts_out_func(void) { return rate(PACKETS_OUT); }

g_val_t
mtu_func(void)
{
	struct links links;

	read_links(&links);
	return (g_val_t){.uint32 = links.least_mtu};
}
