# shellcheck shell=sh disable=SC2034 # build.sh reads the settings.
# For the benchmark of MPI's latency.
depends="mpich openmpi-sge"
optional=yes

cross_configure() { :; }
cross_build() { port_make MPIROOT="$DEPENDS_ROOT$PREFIX/mpi" do-build; }
cross_install() { port_make do-install; }
