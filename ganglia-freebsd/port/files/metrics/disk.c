/* Space on writable local disks, in GB of 10^9 bytes. */
#include <sys/mount.h>

struct space {
	double total, available;
	float fullest;	/* percent, as df's Capacity */
};

static int
is_zfs(const struct statfs *fs)
{
	return strcmp(fs->f_fstypename, "zfs") == 0;
}

/* A diskless node's /etc and /var may be on md devices, which are RAM. */
static int
is_on_disk(const struct statfs *fs)
{
	const char *device = fs->f_mntfromname;

	if ((fs->f_flags & (MNT_LOCAL | MNT_RDONLY)) != MNT_LOCAL || strcmp(fs->f_fstypename, "nullfs") == 0)
		return 0;
	return is_zfs(fs) || (strncmp(device, "/dev/", 5) == 0 && strncmp(device, "/dev/md", 7) != 0);
}

/* Each dataset of a ZFS pool shows the pool's free space as its own. */
static int
pool_is_counted(const struct statfs *mounts, int index)
{
	const char *dataset = mounts[index].f_mntfromname;
	size_t length = strcspn(dataset, "/");

	for (int i = 0; i < index; i++)
		if (is_zfs(&mounts[i]) && is_on_disk(&mounts[i]) &&
		    strcspn(mounts[i].f_mntfromname, "/") == length &&
		    strncmp(mounts[i].f_mntfromname, dataset, length) == 0)
			return 1;
	return 0;
}

static struct space
disk_space(void)
{
	struct space space = {0};
	struct statfs *mounts, fs;
	/* MNT_WAIT would hang on a dead NFS server, so only the disks are asked for fresh figures. */
	int count = getmntinfo(&mounts, MNT_NOWAIT);

	for (int i = 0; i < count; i++) {
		if (!is_on_disk(&mounts[i]))
			continue;
		if (statfs(mounts[i].f_mntonname, &fs) == -1)
			fs = mounts[i];

		double gb = fs.f_bsize / 1e9, used = (fs.f_blocks - fs.f_bfree) * gb;

		if (used + fs.f_bavail * gb > 0)
			space.fullest = MAX(space.fullest, 100 * used / (used + fs.f_bavail * gb));
		if (is_zfs(&fs) && pool_is_counted(mounts, i)) {
			space.total += used;
			continue;
		}
		space.total += fs.f_blocks * gb;
		space.available += MAX(fs.f_bavail, 0) * gb;	/* Negative once root is into the reserve. */
	}
	return space;
}

g_val_t disk_total_func(void) { return (g_val_t){.d = disk_space().total}; }
g_val_t disk_free_func(void) { return (g_val_t){.d = disk_space().available}; }
g_val_t part_max_used_func(void) { return (g_val_t){.f = disk_space().fullest}; }
