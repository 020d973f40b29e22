/* usage: plan SCRIPT. Has jail-plan.c do that awk script's work, with the script's variables in the environment. */
#include <stdlib.h>
#include <string.h>

#include "jail-plan.h"

int
main(int argc, char **argv)
{
	if (strcmp(argv[1], "job-limits.awk") == 0) {
		struct job job;

		if (!read_job(stdin, &job))
			return 1;
		printf("%s %d %lld %lld %s\n", job.jail, job.slots, job.vmem, job.rss, job.tmpdir);
	} else if (strcmp(argv[1], "job-cpus.awk") == 0) {
		int jobs[64] = { 0 }, chosen[64], count;

		for (char *cpu = strtok(getenv("taken"), ","); cpu != NULL; cpu = strtok(NULL, ","))
			jobs[atoi(cpu)]++;
		count = choose_cpus(atoi(getenv("slots")), atoi(getenv("count")), atoi(getenv("threads")), jobs, chosen);
		for (int i = 0; i < count; i++)
			printf("%s%d", i > 0 ? "," : "", chosen[i]);
	} else {
		char path[100], type[100];

		while (scanf("%*s %99s %99s %*s %*d %*d", path, type) == 2)
			if (type_in_jail(path, type) != NULL)
				printf("%s %s\n", path, type_in_jail(path, type));
	}
	return 0;
}
