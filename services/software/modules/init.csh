# Defines module and ml in csh, as init.sh does in sh.
if ($?LMOD_CMD) then
	if (-x "$LMOD_CMD") exit 0
endif
alias module 'source /etc/muster-modules/first-use.csh module \!*'
alias ml 'source /etc/muster-modules/first-use.csh ml \!*'
