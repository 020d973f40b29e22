# shellcheck shell=sh disable=SC2034 # build.sh reads the settings.
# For muster burn-in.
depends="mpich openblas-hpl"
optional=yes

cross_configure() { :; }
cross_build() { port_make DEPENDS_PREFIX="$DEPENDS_ROOT$PREFIX" do-build; }
cross_install() { port_make do-install; }
