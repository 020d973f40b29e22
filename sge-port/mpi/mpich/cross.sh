# shellcheck shell=sh

# libtool runs for each of a thousand files, and starts much faster under dash than under bash.
cross_build() { gnu_make SHELL=/bin/sh; }

cross_install() {
	gnu_make DESTDIR="$STAGEDIR" install
	sed -i "s/$CC/cc/" "$STAGEDIR$PREFIX/mpi/mpich/bin/mpicc"
}
