# shellcheck shell=sh source=/dev/null
# A job's BASH_ENV, which bash reads before each script. The job's own follows.
. /etc/muster-modules/init.sh
[ ! -r "${MUSTER_BASH_ENV-}" ] || . "$MUSTER_BASH_ENV"
