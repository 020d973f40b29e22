/* Runs HPC Challenge's HPL without its other benchmarks. */
#include "hpl.h"

int HPL_main(int, char **, HPL_RuntimeData *, int *);

/* HPL calls this for other values when it cannot use HPL.dat, and has said why. */
int
HPCC_Defaults(void)
{
	return (MPI_Abort(MPI_COMM_WORLD, 2));
}

int
main(int argc, char **argv)
{
	HPL_RuntimeData best = { 0 };
	int failed = 0;

	MPI_Init(&argc, &argv);
	HPL_main(argc, argv, &best, &failed);
	MPI_Finalize();
	return (failed);
}
