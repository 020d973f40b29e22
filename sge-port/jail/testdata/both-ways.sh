# shellcheck shell=sh
# Run by root on a FreeBSD node. It runs job-shepherd as execd would, under two stand-ins for SGE_ROOT: new has the
# package's program, and old lacks it. Their shepherd runs the command in $task.
set -eu

work=$(mktemp -d /var/tmp/both-ways.XXXXXX)
trap 'rm -rf "$work" /tmp/0.7' EXIT
cd "$work"
for root in old new; do
	mkdir -p $root/bin $root/util
	: >$root/util/shepherd-knows-jails
	# shellcheck disable=SC2016 # for the shepherd
	printf '%s\n' '#!/bin/sh' 'eval "$task"' >$root/bin/sge_shepherd
	chmod +x $root/bin/sge_shepherd
done
ln -s /usr/local/sge/utilbin new/utilbin
mkdir -p /tmp/0.7/all.q

# start ROOT TMPDIR COMMAND
start() {
	printf '%s\n' job_id=0 ja_task_id=7 queue=all.q "tmpdir=$2" host_slots=2 h_vmem=200M h_rss=50M >config
	SGE_ROOT=$work/$1 task=$3 /etc/muster/job-shepherd
}

wait_for_removal() {
	tries=0
	while [ -e /var/run/job-jails/job0_7_all_q ]; do
		[ "$((tries += 1))" -le 300 ] || { echo "the jail stays" && exit 1; }
		sleep 0.2
	done
}

# Each describes its jail, has a task of the other kind join it, and is then killed.
for pair in old:new new:old; do
	export work first="${pair%:*}" second="${pair#*:}"
	# shellcheck disable=SC2016 # for the shepherds
	start "$first" /tmp/0.7/all.q '
		{
			jls -n -j $SGE_JOB_JID; rctl jail:job0_7_all_q | sort; cpuset -g -j $SGE_JOB_JID; mount -p | grep job0_7_all_q/root
			cat /var/run/job-jails/job0_7_all_q/cpus; jexec $SGE_JOB_JID find /tmp /var/tmp -exec stat -f "%N %Sp %Su" {} +
		} | sed -E "s/(jid=|jail )[0-9]+//; s/all_q\.[[:alnum:]]{6}//" >$first.jail
		SGE_ROOT=$work/$second task="[ \$SGE_JOB_JID != $SGE_JOB_JID ] || echo $second joins $first" /etc/muster/job-shepherd
		kill -KILL $$' || :
	wait_for_removal
done
cat new.jail
diff old.jail new.jail && echo the jails are alike

# The last mount fails. What was made by then goes, as does what a crash of the node left.
mkdir -p /var/run/job-jails/job0_8_all_q/root /tmp/job0_8_all_q.crash
ln -s /tmp/job0_8_all_q.crash /var/run/job-jails/job0_8_all_q/private
start new /tmp/0.7.missing 'echo the task runs' || echo "status $? $(cat exit_status): $(cat error)"
