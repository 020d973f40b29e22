#!/bin/sh
# usage: powerman-2.4.sh
# Prints a directory with powerman 2.4's powermand, device scripts and simulators of controllers, for the tests.
# On first use it builds them into the cache, from the upstream tarball in Debian's pool.

set -eu
version=2.4.4
sha256=3f46cf5feecdd06e1f2de966becf9100ef8e6690d20f9fbe2431f51465e7205a
dir=${XDG_CACHE_HOME:-$HOME/.cache}/muster/tools/powerman-$version

build() {
	echo "Building powerman $version into $dir"
	rm -rf "$dir.part"
	mkdir -p "$dir.part/source"
	cd "$dir.part/source"
	# shellcheck disable=SC2016 # The format is apt's.
	mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)}
	/usr/lib/apt/apt-helper -qq -o Acquire::Retries=3 -o APT::Sandbox::User=root download-file \
		"${mirror%/}/pool/main/p/powerman/powerman_$version.orig.tar.gz" "$PWD/tarball" "SHA256:$sha256"
	tar -xzf tarball --strip-components 1 --no-same-owner

	# The tarball has no configure script, and making one takes several times as long as compiling.
	bison -y -d -o src/powerman/parse_tab.c src/powerman/parse_tab.y 2>/dev/null
	flex -o src/powerman/parse_lex.c src/powerman/parse_lex.l
	set -- -w -Isrc/liblsd -Isrc/libcommon -D_GNU_SOURCE -DHAVE_POLL -DHAVE_POLL_H -DHAVE_SYS_SELECT_H -DHAVE_SOCKLEN_T \
		-DWITH_LSD_FATAL_ERROR_FUNC -DWITH_LSD_NOMEM_ERROR_FUNC \
		"-DVERSION=\"$version\"" "-DPACKAGE_VERSION=\"$version\"" '-DX_SYSCONFDIR="/etc"'
	cc "$@" -c src/liblsd/*.c src/libcommon/*.c
	ar rc common.a ./*.o
	rm src/powerman/powerman.c src/powerman/libpowerman.c # the client
	cc "$@" -o ../powermand src/powerman/*.c common.a
	for simulator in baytech cyclades icebox ilom lom swpdu; do
		cc "$@" -o "../$simulator" "t/simulators/$simulator.c" common.a
	done
	mv etc/devices ..
	cd /
	rm -r "$dir.part/source"
	rm -rf "$dir"
	mv "$dir.part" "$dir"
}

[ -x "$dir/swpdu" ] || build >&2
echo "$dir"
