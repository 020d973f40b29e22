# shellcheck shell=sh
#
# Defines module and ml in a shell of sh's family. Every job reads this, so it runs no program: Environment Modules
# starts when one of them is first called. It replaces a module that qsub -V brought from a machine with other paths.

# A site that has set up Lmod keeps it.
if [ ! -x "${LMOD_CMD-}" ]; then
	# shellcheck source=/dev/null
	module() { . /etc/muster-modules/first-use.sh && module "$@"; }
	# shellcheck source=/dev/null
	ml() { . /etc/muster-modules/first-use.sh && ml "$@"; }
fi

if [ -n "${JOB_ID-}" ] && [ "${BASH_ENV-}" != /etc/muster-modules/bash-env.sh ]; then
	[ -z "${BASH_ENV-}" ] || export MUSTER_BASH_ENV="$BASH_ENV"
	export BASH_ENV=/etc/muster-modules/bash-env.sh
fi
