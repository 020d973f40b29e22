# shellcheck shell=sh disable=SC2154 # muster puts boot_cidr and mpi_networks above this line.
#
# job-shepherd sources this in a task's spool directory. It tells a parallel job's MPI which network to use:
# the first of mpi_networks that all of the job's nodes are on, or else the one that they boot from.
# Left to itself, Open MPI tries every card, and hangs or drops connections.

choose_mpi_network() {
	for offer in $mpi_networks; do
		network=${offer%=*} cidr=${offer#*=}
		/usr/bin/awk -v network="$network" '{ sub(/\..*/, "", $1); print $1 "-" network }' pe_hostfile |
			/usr/bin/xargs /usr/bin/getent hosts >/dev/null && return
	done
	network='' cidr=$boot_cidr
}

# The user's own choice stands. With MUSTER_MPI_CIDR it is muster's for another job, handed on by qsub -V.
if [ -s pe_hostfile ] && {
	/usr/bin/grep -q '^MUSTER_MPI_CIDR=' environment || ! /usr/bin/grep -Eq '^(HYDRA_IFACE|OMPI_MCA_(btl|oob)_tcp_if_(in|ex)clude)=' environment
}; then
	choose_mpi_network
	others=$(/usr/bin/grep -av '^HYDRA_IFACE=' environment)
	printf '%s\n' "$others" "MUSTER_MPI_CIDR=$cidr" "OMPI_MCA_btl_tcp_if_include=$cidr" "OMPI_MCA_oob_tcp_if_include=$boot_cidr" \
		${network:+"HYDRA_IFACE=$network"} >environment
fi
