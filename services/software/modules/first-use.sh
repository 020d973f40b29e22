# shellcheck shell=sh source=/dev/null
# Replaces the functions of init.sh with those of Environment Modules, and adds the site's directories to MODULEPATH.

_modules_init=$(/etc/muster-modules/find-init) || return
unset -f module ml
if [ -n "${BASH_VERSION-}" ]; then
	. "$_modules_init/bash"
elif [ -n "${ZSH_VERSION-}" ]; then
	. "$_modules_init/zsh"
else
	. "$_modules_init/sh"
fi
unset _modules_init
if ! command -v module >/dev/null; then
	. /etc/muster-modules/init.sh
	return 1
fi
case :${MODULEPATH-}: in
*:/etc/muster-modules/applications:*) ;;
*) export MODULEPATH="${MODULEPATH:+$MODULEPATH:}@TREE@/modulefiles:/etc/muster-modules/applications" ;;
esac
