# shellcheck shell=sh source=/dev/null
# For login shells, and for job scripts that begin by reading this file.
. /etc/muster-modules/init.sh

# FreeBSD's /etc/profile skips the files in this list. The package's own would start Tcl in every login shell,
# and so in every job of qsub -b y, and would define a module that does not know the application tree.
[ -z "${_loaded-}" ] || _loaded=$_loaded:/usr/local/etc/profile.d/module.sh
