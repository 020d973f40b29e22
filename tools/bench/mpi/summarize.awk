# Read lines of MPI, PATH and SECONDS, and compare the best time of shared memory with the best of each other path.
function compare(mpi, peer, path) {
	if ((peer, path) in best)
		printf "MPI latency: %s takes %.2f us in shared memory, and %s %.2f us over %s: %.3f times (target 0.2)\n",
			mpi, best[mpi, "memory"] * 1e6, peer, best[peer, path] * 1e6, path, best[mpi, "memory"] / best[peer, path]
}

!(($1, $2) in best) || $3 < best[$1, $2] { best[$1, $2] = $3 }

END {
	compare("MPICH", "MPICH", "TCP")
	compare("OpenMPI", "OpenMPI", "TCP")
	compare("MPICH", "MPICH", "ch3:sock")
	compare("OpenMPI", "MPICH", "ch3:sock")
}
