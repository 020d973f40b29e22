# shellcheck shell=sh disable=SC2034 # build.sh reads the settings.
# For xhpl.
optional=yes

cross_configure() { :; }
cross_build() { gnu_make CC="$CC" AR="$AR" RANLIB="$RANLIB" HOSTCC="clang-$LLVM" CROSS=1 MAKE_NB_JOBS=0 libs; }
cross_install() { port_make do-install; }
