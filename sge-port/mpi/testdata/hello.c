/*
 * mpi-hello [-c] [SECONDS]
 *
 * Each rank says where it runs, and the ranks check that they can talk by
 * summing their numbers. With SECONDS, each then uses that much CPU time,
 * which gives the scheduler something to account for or to kill.
 * With -c, each says after the sum which CPUs it may run on.
 */
#define _GNU_SOURCE
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void
burn_cpu(double seconds)
{
	clock_t start = clock();

	while ((double)(clock() - start) / CLOCKS_PER_SEC < seconds)
		for (volatile int i = 0; i < 100000; i++)
			continue;
}

static void
print_cpus(int rank, const char *host)
{
	/* One write, so that the ranks' lines do not mix. */
	char list[CPU_SETSIZE * 6] = "";
	cpu_set_t cpus;
	int length = 0;

	if (sched_getaffinity(0, sizeof(cpus), &cpus) != 0) {
		perror("sched_getaffinity");
		MPI_Abort(MPI_COMM_WORLD, 1);
	}
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &cpus))
			length += sprintf(list + length, length ? ",%d" : "%d", cpu);
	printf("rank %d has CPUs %s of %s\n", rank, list, host);
	fflush(stdout);
}

int
main(int argc, char **argv)
{
	char host[256] = "", *rest = "";
	int show_cpus = argc > 1 && strcmp(argv[1], "-c") == 0;
	double seconds = argc > 1 + show_cpus ? strtod(argv[1 + show_cpus], &rest) : 0;
	int rank, size, sum;

	if (argc > 2 + show_cpus || *rest != '\0' || seconds < 0) {
		fprintf(stderr, "usage: mpi-hello [-c] [SECONDS]\n");
		return 2;
	}

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	gethostname(host, sizeof(host) - 1);
	printf("rank %d of %d on %s\n", rank, size, host);
	fflush(stdout);

	MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	if (sum != size * (size - 1) / 2) {
		fprintf(stderr, "rank %d: the sum of %d ranks came to %d\n", rank, size, sum);
		MPI_Abort(MPI_COMM_WORLD, 1);
	}

	if (show_cpus)
		print_cpus(rank, host);
	burn_cpu(seconds);
	MPI_Finalize();
	return 0;
}
