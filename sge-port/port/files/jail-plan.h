/* What a job's jail is to have. Nothing here is particular to FreeBSD, so it is tested on any system. */
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

#define JAILS "/var/run/job-jails"

struct job {
	char jail[200];
	char tmpdir[PATH_MAX];
	int slots;
	long long vmem, rss;	/* bytes for all the job's slots on this node; 0 is no limit */
};

bool read_job(FILE *config, struct job *job);
int choose_cpus(int slots, int count, int threads, const int *jobs, int *chosen);
bool within(const char *path, const char *directory);
const char *type_in_jail(const char *path, const char *type);
