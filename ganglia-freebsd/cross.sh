# shellcheck shell=sh disable=SC2034 # build.sh reads the settings.
depends="apr libconfuse rrdtool"

# Unable to run its test, configure would replace malloc with a function that it lacks.
cross_configure() { gnu_configure ac_cv_func_malloc_0_nonnull=yes; }
