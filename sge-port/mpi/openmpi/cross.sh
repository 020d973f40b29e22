# shellcheck shell=sh disable=SC2034 # build.sh reads the settings.
optional=yes

# configure cannot run its test of 16-byte atomics, and assumes that they need no lock. On amd64 that takes -mcx16.
# libtool starts much faster under dash than under bash.
make_openmpi() {
	atomics=
	[ "$ARCH" != amd64 ] || atomics=-mcx16
	gnu_make SHELL=/bin/sh CC="$CC $atomics" "$@"
}

cross_build() { make_openmpi; }

cross_install() {
	make_openmpi DESTDIR="$STAGEDIR" install
	grep -rIl "$TARGET-c" "$STAGEDIR" | xargs sed -i -E "s#($WRKDIR/bin/)?$TARGET-(cc|c\+\+)#\2#g"
}
