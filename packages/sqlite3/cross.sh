# shellcheck shell=sh
# Bacula's catalog. On FreeBSD, databases/sqlite3 serves instead.

cross_configure() { :; }
cross_build() { gnu_make -f "$(port_var MAKEFILE)" BCC="clang-$LLVM"; }
cross_install() { port_make do-install; }
