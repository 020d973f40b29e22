# shellcheck shell=sh disable=SC2154 # muster puts boot_cidr and mpi_networks above this line.
#
# job-shepherd sources this in a task's spool directory. It tells a parallel job's MPI which network to use:
# the first of mpi_networks that all of the job's nodes are on, or else the one that they boot from.
# Left to itself, Open MPI tries every card, and hangs or drops connections.
#
# Serial jobs have a pe_hostfile too, so this runs no program that it can do without. Of two lines in environment, the later counts.

choose_mpi_network() {
	for offer in $mpi_networks; do
		network=${offer%=*} cidr=${offer#*=}
		set --
		while read -r host _; do set -- "$@" "${host%%.*}-$network"; done <pe_hostfile
		/usr/bin/getent hosts "$@" >/dev/null && return
	done
	network='' cidr=$boot_cidr
}

set_mpi_network() {
	chosen_by=
	while read -r variable; do
		case $variable in
		# This is muster's choice for another job, handed on by qsub -V.
		MUSTER_MPI_CIDR=*) chosen_by=muster ;;
		HYDRA_IFACE=* | OMPI_MCA_btl_tcp_if_??clude=* | OMPI_MCA_oob_tcp_if_??clude=*) chosen_by=${chosen_by:-user} ;;
		esac
	done <environment
	case $chosen_by in
	user) return ;;
	muster)
		others=$(/usr/bin/grep -av '^HYDRA_IFACE=' environment)
		printf '%s\n' "$others" >environment
		;;
	esac
	choose_mpi_network
	printf '%s\n' "MUSTER_MPI_CIDR=$cidr" "OMPI_MCA_btl_tcp_if_include=$cidr" "OMPI_MCA_oob_tcp_if_include=$boot_cidr" \
		${network:+"HYDRA_IFACE=$network"} >>environment
}

[ ! -s pe_hostfile ] || set_mpi_network
