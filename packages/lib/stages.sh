#!/bin/sh
# Takes the recipe in RECIPE from its distfiles to a package, in the order of the ports tree's
# bsd.port.mk, so that a port which works only in another order fails here too. build.sh runs it:
#
#	stages.sh OUTPUT [DEPENDENCY.pkg...]
set -eu

# shellcheck source=packages/lib/common.sh
. "$FRAMEWORK/lib/common.sh"
# shellcheck source=packages/lib/toolchain.sh
. "$FRAMEWORK/lib/toolchain.sh"
# shellcheck source=packages/lib/sources.sh
. "$FRAMEWORK/lib/sources.sh"
# shellcheck source=packages/lib/pkg.sh
. "$FRAMEWORK/lib/pkg.sh"

# The three steps that a recipe may replace.
cross_configure() { gnu_configure; }
cross_build() { gnu_make; }
cross_install() { gnu_make DESTDIR="$STAGEDIR" install; }

# gnu_configure runs ./configure with the port's CONFIGURE_ENV and CONFIGURE_ARGS, then its own arguments.
# shellcheck disable=SC2120 # Recipes pass them.
gnu_configure() {
	eval "env $(port_var CONFIGURE_ENV) ./configure --host=$TARGET --build=$(uname -m)-pc-linux-gnu \
		--prefix=$(port_var GNU_CONFIGURE_PREFIX) $(port_var CONFIGURE_ARGS) \"\$@\""
}

# gnu_make runs make with the port's MAKE_ENV and MAKE_ARGS, then its own arguments.
gnu_make() {
	eval "env $(port_var MAKE_ENV) make -j$JOBS $(port_var MAKE_ARGS) \"\$@\""
}

install_rc_scripts() {
	for name in $(port_var USE_RC_SUBR); do
		mkdir -p "$STAGEDIR$PREFIX/etc/rc.d"
		install -m 555 "$WRKDIR/$name" "$STAGEDIR$PREFIX/etc/rc.d/$name"
		echo "@(root,wheel,0755) etc/rc.d/$name" >>"$TMPPLIST"
	done
}

expand_templates() {
	for name in $(port_var USE_RC_SUBR) $(port_var SUB_FILES); do
		substitute SUB_LIST <"$FILESDIR/$name.in" >"$WRKDIR/$name"
	done
}

make_stage() {
	mkdir -p "$STAGEDIR$PREFIX"
	(cd "$STAGEDIR$PREFIX" && mkdir -p bin etc/rc.d include lib libdata/pkgconfig libexec sbin \
		share/man/man1 share/man/man3 share/man/man5 share/man/man8)
}

# The list is read before anything is installed. A port that learns its files later appends to TMPPLIST.
generate_plist() {
	list=$(port_var PLIST)
	{
		eval "printf '%s\n' $(port_var PLIST_FILES)"
		[ ! -f "$list" ] || cat "$list"
	} | substitute PLIST_SUB >"$TMPPLIST"
}

move_pkgconfig_files() {
	[ -d "$STAGEDIR$PREFIX/lib/pkgconfig" ] || return 0
	find "$STAGEDIR$PREFIX/lib/pkgconfig" -mindepth 1 -maxdepth 1 -exec mv -t "$STAGEDIR$PREFIX/libdata/pkgconfig" {} +
	rmdir "$STAGEDIR$PREFIX/lib/pkgconfig"
}

# tidy_stage does what the ports tree does after an install.
tidy_stage() {
	find "$STAGEDIR" -name '*.la' -delete
	find "$STAGEDIR" -type f -path '*/man/man*' ! -name '*.gz' -exec gzip -9nf {} +
	staged_binaries | xargs -rd '\n' "$STRIP_CMD" --strip-unneeded
	if grep -rIlF -e "$CROSS_CACHE" -e "$TARGET-cc" "$STAGEDIR"; then
		die "the files above name the build machine's directories or its cross compiler"
	fi
}

in_sources() {
	say "$*"
	cd "$WRKSRC"
	"$@"
}

output=$1
shift
unset MAKEFLAGS MFLAGS CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LIBS PREFIX DESTDIR
export LC_ALL=C STAGEDIR="$WRKDIR/stage" DEPENDS_ROOT="$WRKDIR/depends" TMPPLIST="$WRKDIR/plist"
PREFIX=$(port_var PREFIX) WRKSRC=$(port_var WRKSRC) FILESDIR=$(port_var FILESDIR)
CFLAGS=$(port_var CFLAGS) CPPFLAGS=$(port_var CPPFLAGS) LDFLAGS=$(port_var LDFLAGS)
rm -rf "$STAGEDIR" "$DEPENDS_ROOT" "$TMPPLIST"
mkdir -p "$DEPENDS_ROOT"
for dependency; do
	bsdtar -xf "$dependency" -C "$DEPENDS_ROOT" --no-same-owner --exclude '+*'
done
use_toolchain
export CFLAGS CPPFLAGS LDFLAGS
# shellcheck source=/dev/null
. "$RECIPE/cross.sh"

if [ -e "$WRKDIR/configured" ]; then
	expand_templates
else
	port_make pre-extract
	extract_distfiles
	port_make post-extract pre-patch
	in_sources apply_patches
	port_make post-patch
	expand_templates
	port_make pre-configure
	in_sources cross_configure
	port_make post-configure
	touch "$WRKDIR/configured"
fi
port_make pre-build
in_sources cross_build
port_make post-build
make_stage
port_make pre-install
generate_plist
in_sources cross_install
move_pkgconfig_files
port_make post-install post-stage
install_rc_scripts
tidy_stage
write_package "$output" "$@"
