# shellcheck shell=sh disable=SC2034 # The variables are for the scripts that source this one.
# The cross toolchain: clang and lld, with headers and libraries from base.txz.

require_tools() {
	for tool in "clang-$LLVM" "ld.lld-$LLVM" "llvm-ar-$LLVM" bmake bsdtar flock jq make patch zstd; do
		command -v "$tool" >/dev/null ||
			die "$tool is missing; install what tools/debian/packages.list names"
	done
}

# prepare_sysroot unpacks base.txz once, and sets SYSROOT, OSVERSION, ARCH, ABI and TARGET.
prepare_sysroot() {
	for file in MANIFEST base.txz; do
		[ -f "$FREEBSD_SETS/$file" ] ||
			die "$FREEBSD_SETS has no $file; set FREEBSD_SETS to a directory of release sets"
	done
	sum=$(awk '$1 == "base.txz" { print $2 }' "$FREEBSD_SETS/MANIFEST")
	[ -n "$sum" ] || die "$FREEBSD_SETS/MANIFEST does not list base.txz"
	SYSROOT=$CROSS_CACHE/sysroot-$(printf %.16s "$sum")
	(
		flock 9
		[ -d "$SYSROOT" ] || unpack_sysroot
	) 9>"$CROSS_CACHE/locks/sysroot"

	OSVERSION=$(awk '$1 == "#define" && $2 == "__FreeBSD_version" { print $3 }' "$SYSROOT/usr/include/sys/param.h")
	major=$((OSVERSION / 100000))
	case $("llvm-readelf-$LLVM" -h "$SYSROOT/lib/libc.so.7") in
	*X86-64*) ARCH=amd64 cpu=x86_64 ;;
	*AArch64*) ARCH=aarch64 cpu=aarch64 ;;
	*) die "$FREEBSD_SETS/base.txz is for neither amd64 nor aarch64" ;;
	esac
	ABI=FreeBSD:$major:$ARCH
	TARGET=$cpu-unknown-freebsd$major.$((OSVERSION / 1000 % 100))
}

unpack_sysroot() {
	say "unpacking headers and libraries from $FREEBSD_SETS/base.txz"
	[ "$(sha256 "$FREEBSD_SETS/base.txz")" = "$sum" ] ||
		die "$FREEBSD_SETS/base.txz does not have the checksum in MANIFEST"
	rm -rf "$SYSROOT.part"
	mkdir "$SYSROOT.part"
	bsdtar -xf "$FREEBSD_SETS/base.txz" -C "$SYSROOT.part" --no-fflags --no-same-owner lib usr/lib usr/include
	mv "$SYSROOT.part" "$SYSROOT"
}

# use_toolchain puts TARGET-cc and its kin on the PATH, under the names that configure looks for.
use_toolchain() {
	rm -rf "${WRKDIR:?}/bin"
	mkdir "$WRKDIR/bin"
	wrap_compiler cc clang
	wrap_compiler c++ clang++
	for tool in ar nm objdump ranlib strip; do wrap_tool "$tool" "llvm-$tool"; done
	wrap_tool ld ld.lld
	export PATH="$WRKDIR/bin:$PATH" CC="$TARGET-cc" CXX="$TARGET-c++" LD="$TARGET-ld" \
		AR="$TARGET-ar" NM="$TARGET-nm" RANLIB="$TARGET-ranlib" STRIP_CMD="$TARGET-strip" \
		PKG_CONFIG_LIBDIR="$DEPENDS_ROOT/usr/local/libdata/pkgconfig" PKG_CONFIG_SYSROOT_DIR="$DEPENDS_ROOT"
}

# The flags live in a wrapper because libtool drops those that it does not know.
wrap_compiler() {
	cat >"$WRKDIR/bin/$TARGET-$1" <<-END
		#!/bin/sh
		exec $2-$LLVM --target=$TARGET --sysroot="$SYSROOT" -ffile-prefix-map="$WRKDIR"=. \\
		--start-no-unused-arguments --ld-path="$(command -v "ld.lld-$LLVM")" \\
		-idirafter "$DEPENDS_ROOT/usr/local/include" -L"$DEPENDS_ROOT/usr/local/lib" \\
		--end-no-unused-arguments "\$@"
	END
	chmod +x "$WRKDIR/bin/$TARGET-$1"
}

# A link would not do: LLVM's tools choose their job by their name, cut at the last dot.
wrap_tool() {
	printf '#!/bin/sh\nexec %s "$@"\n' "$2-$LLVM" >"$WRKDIR/bin/$TARGET-$1"
	chmod +x "$WRKDIR/bin/$TARGET-$1"
}
