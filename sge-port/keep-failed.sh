#!/bin/sh
# usage: keep-failed SPOOL_DIRECTORY
#
# An epilog. A job that has failed at once stays in the queue, in error, by exit status 100.
# The head then runs it again if this node proves to be a black hole, and otherwise deletes it.
# Any status but 0 and 100 would close the queue. The 60 seconds are `quick` in internal/ops/auto/blackhole.

[ -r "$1/usage" ] && [ ! -s "$1/error" ] || exit 0
status=0 signal=0 started=0 ended=0
while IFS='=' read -r name value; do
	case $value in '' | *[!0-9]*) continue ;; esac
	case $name in
	exit_status) status=$value ;;
	signal) signal=$value ;;
	start_time) started=$value ;;
	end_time) ended=$value ;;
	esac
done <"$1/usage"
# execd reports a job that a signal ended as such, whatever its epilog says.
[ "$status" != 0 ] && [ "$signal" = 0 ] && [ $((ended - started)) -le 60 ] || exit 0
echo "muster keeps this failed job for some minutes, and runs it again if its node proves faulty" >>"$1/error" || exit 0
exit 100
