#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "jail-plan.h"

#define DIGITS "0123456789"
#define ALPHANUMERICS DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

enum { JOB_ID, TASK_ID, QUEUE, TMPDIR, SLOTS, VMEM, VMEM_PER_JOB, RSS, RSS_PER_JOB, KEYS };

static const char *const keys[KEYS] = {
	"job_id=", "ja_task_id=", "queue=", "tmpdir=", "host_slots=",
	"h_vmem=", "h_vmem_is_consumable_job=", "h_rss=", "h_rss_is_consumable_job=",
};

static bool
made_of(const char *text, const char *characters)
{
	return text != NULL && *text != '\0' && text[strspn(text, characters)] == '\0';
}

/* In Grid Engine, k is 1000 and K is 1024. INFINITY reads as 0. */
static long long
job_bytes(const char *limit, const char *per_job, int slots)
{
	static const char units[] = "KMGT";
	const char *unit;
	char *suffix;
	double bytes;

	if (limit == NULL || !isdigit((unsigned char)*limit))
		return 0;
	bytes = strtod(limit, &suffix);
	if (*suffix != '\0' && (unit = strchr(units, toupper((unsigned char)*suffix))) != NULL)
		for (long power = unit - units; power >= 0; power--)
			bytes *= *suffix == *unit ? 1024 : 1000;
	if (per_job == NULL || atoi(per_job) != 1)
		bytes *= slots;
	return bytes < 0x1p62 ? (long long)(bytes + 0.5) : 0;
}

static bool
describe_job(char *const *values, struct job *job)
{
	const char *tmpdir = values[TMPDIR];

	if (!made_of(values[JOB_ID], DIGITS) || !made_of(values[TASK_ID], DIGITS) || values[QUEUE] == NULL)
		return false;
	if (!made_of(tmpdir, ALPHANUMERICS "_.+/-") || tmpdir[0] != '/' || tmpdir[1] == '\0' || strstr(tmpdir, "/..") != NULL)
		return false;
	/* A job in two queues of one node has two TMPDIRs, and gets a jail for each. */
	if (snprintf(job->jail, sizeof(job->jail), "job%s_%s_%s", values[JOB_ID], values[TASK_ID], values[QUEUE]) >= (int)sizeof(job->jail) ||
	    snprintf(job->tmpdir, sizeof(job->tmpdir), "%s", tmpdir) >= (int)sizeof(job->tmpdir))
		return false;
	for (char *letter = job->jail; *letter != '\0'; letter++)
		if (strchr(ALPHANUMERICS, *letter) == NULL)
			*letter = '_';
	job->slots = values[SLOTS] != NULL && atoi(values[SLOTS]) > 1 ? atoi(values[SLOTS]) : 1;
	job->vmem = job_bytes(values[VMEM], values[VMEM_PER_JOB], job->slots);
	job->rss = job_bytes(values[RSS], values[RSS_PER_JOB], job->slots);
	return true;
}

/* Reads a shepherd's config file. Of two lines with one key, the first counts: the job's arguments come later. */
bool
read_job(FILE *config, struct job *job)
{
	char *values[KEYS] = { NULL }, *line = NULL;
	size_t size = 0;
	bool understood;

	while (getline(&line, &size, config) > 0) {
		line[strcspn(line, "\n")] = '\0';
		for (int key = 0; key < KEYS; key++)
			if (values[key] == NULL && strncmp(line, keys[key], strlen(keys[key])) == 0)
				values[key] = strdup(line + strlen(keys[key]));
	}
	understood = !ferror(config) && describe_job(values, job);
	for (int key = 0; key < KEYS; key++)
		free(values[key]);
	free(line);
	return understood;
}

/*
 * Fills chosen with a CPU for each slot, the least used first, and returns how many.
 * The node has count CPUs, threads to a core, and jobs says how many jobs each has.
 */
int
choose_cpus(int slots, int count, int threads, const int *jobs, int *chosen)
{
	bool taken[count];
	int given;

	memset(taken, 0, sizeof(taken));
	for (given = 0; given < slots && given < count; given++) {
		int best = -1;

		/* A core's threads are numbered together. Idle cores go before second threads. */
		for (int thread = 0; thread < threads; thread++)
			for (int cpu = thread; cpu < count; cpu += threads)
				if (!taken[cpu] && (best < 0 || jobs[cpu] < jobs[best]))
					best = cpu;
		taken[best] = true;
		chosen[given] = best;
	}
	return given;
}

bool
within(const char *path, const char *directory)
{
	size_t length = strlen(directory);

	return strncmp(path, directory, length) == 0 && (path[length] == '\0' || path[length] == '/');
}

/* Gives the type by which one of the node's file systems is mounted again in a jail, or NULL if it is left out. */
const char *
type_in_jail(const char *path, const char *type)
{
	/* These show each process its own view, which nullfs cannot pass on. */
	static const char *const views[] = { "devfs", "fdescfs", "procfs", "linprocfs", "linsysfs", NULL };

	if (strcmp(type, "autofs") == 0 || within(path, JAILS) || within(path, "/tmp") || within(path, "/var/tmp"))
		return NULL;
	for (const char *const *view = views; *view != NULL; view++)
		if (strcmp(type, *view) == 0)
			return *view;
	return "nullfs";
}
