#include <mpi.h>
#include <stdio.h>

int
main(int argc, char **argv)
{
	char node[MPI_MAX_PROCESSOR_NAME];
	int length, rank, size;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	MPI_Get_processor_name(node, &length);
	printf("rank %d of %d on %s\n", rank, size, node);
	return MPI_Finalize();
}
