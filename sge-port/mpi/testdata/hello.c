/*
 * mpi-hello [SECONDS]
 *
 * Each rank says where it runs, and the ranks check that they can talk by
 * summing their numbers. With SECONDS, each then uses that much CPU time,
 * which gives the scheduler something to account for or to kill.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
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

int
main(int argc, char **argv)
{
	char host[256] = "", *rest = "";
	double seconds = argc > 1 ? strtod(argv[1], &rest) : 0;
	int rank, size, sum;

	if (argc > 2 || *rest != '\0' || seconds < 0) {
		fprintf(stderr, "usage: mpi-hello [SECONDS]\n");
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

	burn_cpu(seconds);
	MPI_Finalize();
	return 0;
}
