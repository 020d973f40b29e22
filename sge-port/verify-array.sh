#!/bin/sh
# Written by `muster apply`, which undoes edits.
#
# qmaster's own job verifier, which `qsub -clear` cannot drop; see jsv(1). qmaster counts an array's
# tasks in 32 bits, and one whose count would wrap round stops the scheduler and then crashes it.

while read -r command name value; do
	case "$command $name" in
	"START ")
		last=1 step=1
		echo STARTED
		;;
	"PARAM t_max") last=$value ;;
	"PARAM t_step") step=$value ;;
	"BEGIN ")
		case $last$step in *[!0-9]*) last=1 step=1 ;; esac
		if [ $((last + step)) -gt 4294967295 ]; then
			echo 'RESULT STATE REJECT -t: the last task plus the step must not pass 4294967295'
		else
			echo 'RESULT STATE ACCEPT'
		fi
		;;
	"QUIT ") exit ;;
	esac
done
