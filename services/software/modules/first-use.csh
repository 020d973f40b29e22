# usage: source first-use.csh module|ml [ARGUMENT...]
# Does for csh what first-use.sh does for sh, and then runs the command. In a file that is sourced, exit ends only the file.

set _modules_init = "`/etc/muster-modules/find-init`"
if ("$_modules_init" == "") exit 1
unalias module ml
source "$_modules_init/csh"
unset _modules_init

if (! $?MODULEPATH) setenv MODULEPATH ""
if ("$MODULEPATH" == "") then
	setenv MODULEPATH "@TREE@/modulefiles:/etc/muster-modules/applications"
else if (":${MODULEPATH}:" !~ *:/etc/muster-modules/applications:*) then
	setenv MODULEPATH "${MODULEPATH}:@TREE@/modulefiles:/etc/muster-modules/applications"
endif

if ("$argv[1]" == ml) then
	ml $argv[2-]:q
	exit $status
endif
module $argv[2-]:q
