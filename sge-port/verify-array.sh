#!/bin/sh
# Written by `muster apply`, which undoes edits.
#
# qmaster's own job verifier, which `qsub -clear` cannot drop; see jsv(1). qmaster counts an array's
# tasks in 32 bits, and one whose count would wrap round stops the scheduler and then crashes it.
# And qdel holds up qmaster while it visits each number from the first task to the last, at 25 million a second.

while read -r command name value; do
	case "$command $name" in
	"START ")
		first=1 last=1 step=1
		echo STARTED
		;;
	"PARAM t_min") first=$value ;;
	"PARAM t_max") last=$value ;;
	"PARAM t_step") step=$value ;;
	"BEGIN ")
		case $first$last$step in *[!0-9]*) first=1 last=1 step=1 ;; esac
		if [ $((last + step)) -gt 4294967295 ]; then
			echo 'RESULT STATE REJECT -t: the last task plus the step must not pass 4294967295'
		elif [ $((last - first)) -gt 100000000 ]; then
			echo 'RESULT STATE REJECT -t: the first and last tasks may be at most 100000000 apart'
		else
			echo 'RESULT STATE ACCEPT'
		fi
		;;
	"QUIT ") exit ;;
	esac
done
