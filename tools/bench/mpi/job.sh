#!/bin/sh
# Appends lines of MPI, PATH and SECONDS to the file latencies. The paths take turns, so that all meet the same load.
set -eu

# measure MPI PATH COMMAND...
measure() {
	label="$1 $2"
	shift 2
	"$@" -l 8 -u 8 -p 0 -n 2000 -o "$TMPDIR/netpipe.out"
	awk -v label="$label" '{ print label, $3 }' "$TMPDIR/netpipe.out" >>latencies
}

mpich=/usr/local/mpi/mpich openmpi=/usr/local/mpi/openmpi programs=/usr/local/bin
for _ in 1 2 3; do
	measure MPICH memory $mpich/bin/mpirun -np 2 $programs/NPmpich
	measure MPICH TCP $mpich/bin/mpirun -np 2 -genv MPIR_CVAR_NOLOCAL 1 $programs/NPmpich
	[ ! -d old ] || measure MPICH ch3:sock "old$mpich/bin/mpirun" -np 2 -genv LD_LIBRARY_PATH "$PWD/old$mpich/lib" $programs/NPmpich
	measure OpenMPI memory $openmpi/bin/mpirun -np 2 $programs/NPopenmpi
	measure OpenMPI TCP $openmpi/bin/mpirun -np 2 --mca btl self,tcp $programs/NPopenmpi
done
