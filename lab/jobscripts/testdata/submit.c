/* usage: submit COMMAND [ARGUMENT...]
 * Runs a command as a job through DRMAA, in this directory, and prints its exit status. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include <drmaa.h>

static char why[DRMAA_ERROR_STRING_BUFFER];

#define MUST(function, ...) \
	if (function(__VA_ARGS__, why, sizeof why) != DRMAA_ERRNO_SUCCESS) { \
		fprintf(stderr, "%s: %s\n", #function, why); \
		exit(1); \
	}

static char id[DRMAA_JOBNAME_BUFFER];

/* Workflow managers use one session from several threads. */
static void *
submit(void *job)
{
	MUST(drmaa_run_job, id, sizeof id, job);
	return NULL;
}

int
main(int argc, const char **argv)
{
	pthread_t thread;
	drmaa_job_template_t *job;
	int ending, exited, status;

	if (argc < 2)
		return 2;
	MUST(drmaa_init, NULL);
	MUST(drmaa_allocate_job_template, &job);
	MUST(drmaa_set_attribute, job, DRMAA_REMOTE_COMMAND, argv[1]);
	MUST(drmaa_set_vector_attribute, job, DRMAA_V_ARGV, argv + 2);
	MUST(drmaa_set_attribute, job, DRMAA_NATIVE_SPECIFICATION, "-cwd -j y -o submit.out");
	if (pthread_create(&thread, NULL, submit, job) != 0 || pthread_join(thread, NULL) != 0)
		return 1;
	MUST(drmaa_wait, id, NULL, 0, &ending, DRMAA_TIMEOUT_WAIT_FOREVER, NULL);
	MUST(drmaa_wifexited, &exited, ending);
	if (!exited) {
		printf("job %s did not exit\n", id);
		return 1;
	}
	MUST(drmaa_wexitstatus, &status, ending);
	printf("job %s exited with %d\n", id, status);
	return drmaa_exit(why, sizeof why);
}
