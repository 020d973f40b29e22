# shellcheck shell=sh disable=SC2154 # the job's values are put above
#
# One test of a burn-in, as a job with all of a node's slots. It is given:
#
#   test, output    which test, and the file for its verdict
#   seconds         how long to repeat it; it runs at least once
#   mib             how much data to work on
#   order           for hpl, the size of the matrix
#   server          for network, the address to send to; the other end has none
#
# The verdict is a line `figure NUMBER`, `failed TEXT` or `untested TEXT`. The job itself always succeeds.

export LC_ALL=C PATH=/usr/local/mpi/mpich/bin:/usr/local/bin:/usr/local/sbin:/usr/bin:/usr/sbin:/bin:/sbin
exec >"$output" 2>&1 </dev/null

end_with() {
	echo "$*"
	exit 0
}

now() { date +%s.%N; }

# repeat_pass FUNCTION counts the passes, and their time.
repeat_pass() {
	passes=0 began=$(now)
	while :; do
		"$1"
		passes=$((passes + 1))
		elapsed=$(awk -v began="$began" -v now="$(now)" 'BEGIN { printf "%.3f", now - began + 0.001 }')
		[ "${elapsed%.*}" -lt "$seconds" ] || break
	done
}

# end_with_rate MIB SECONDS
end_with_rate() { end_with figure "$(awk -v mib="$1" -v seconds="$2" 'BEGIN { print mib * 1.048576 / seconds }')"; }

# A memtester on each slot. The mask leaves out the patterns that take hours on a large node.
memory_pass() {
	for slot in $(seq "$NSLOTS"); do
		{
			MEMTESTER_TEST_MASK=0xff memtester "$((mib * 1024 / NSLOTS))K" 1
			printf '\nstatus %s\n' $?
		} 2>&1 | awk '/^status/ || (/FAILURE|reducing/ && !seen++)' >"memory.$slot" &
	done
	wait
	found=$(cat memory.*)
	case $found in
	*FAILURE*) end_with "failed memtester:$(echo "$found" | sed -n 's/.*FAILURE://p' | head -n 1)" ;;
	*reducing*) end_with "untested memtester tests only what it may lock, which is too little; use muster's package of it" ;;
	esac
	case $(echo "$found" | grep -vx 'status 0' | head -n 1) in
	'') ;;
	'status 1' | 'status 137') end_with "untested memtester could not get $mib MiB" ;;
	*) end_with "failed memtester ended with $(echo "$found" | grep -vx 'status 0' | head -n 1)" ;;
	esac
}

test_memory() {
	repeat_pass memory_pass
	end_with_rate $((mib * passes)) "$elapsed"
}

# Random bytes, since ZFS and some drives compress. Their length is odd, so that blocks which change places differ.
disk_data() { while cat seed; do :; done 2>/dev/null | head -c $((mib * 1048576)); }

# timed_dd OPERAND... adds the time that dd took to dd.times.
timed_dd() {
	dd bs=1048576 "$@" 2>dd.log || end_with "failed $(head -n 1 dd.log)"
	sed -n 's/.* \([0-9.e-]*\) s[e,].*/\1/p' dd.log >>dd.times
}

disk_pass() {
	timed_dd if=data of=/dev/null iflag=direct
	[ "$(dd if=data bs=1048576 iflag=direct 2>/dev/null | cksum)" = "$sum" ] || end_with "failed a file read back differs from what was written"
}

# The test is a file in the job's TMPDIR, in at most half of the free space. It is written once, to spare flash.
test_disk() {
	room=$(df -Pk . | awk 'NR == 2 { printf "%d", $4 / 2048 }')
	[ "$room" -ge 1 ] || end_with "untested $TMPDIR is full"
	[ "$mib" -le "$room" ] || mib=$room
	head -c 8388617 /dev/urandom | head -c $((mib * 524288 + 9)) >seed || end_with "failed it cannot write to $TMPDIR"
	sum=$(disk_data | cksum)
	mkfifo stream
	disk_data >stream &
	timed_dd if=stream of=data iflag=fullblock oflag=direct conv=fsync
	repeat_pass disk_pass
	# Writing counts as much as all the reading.
	end_with_rate $((2 * mib)) "$(awk 'NR == 1 { writing = $1; next } { reading += $1 } END { print writing + reading / (NR - 1) }' dd.times)"
}

hpl_pass() {
	mpiexec -launcher fork -hosts localhost -n "$NSLOTS" xhpl >hpl.log 2>&1
	! grep -q FAILED hpl.log || end_with "failed HPL's answer is wrong: its residual is $(awk '/FAILED/ { print $2; exit }' hpl.log)"
	if ! grep -q PASSED hpl.log; then
		grep -Eq 'signal (4|7|8|10|11)\)' hpl.log && verdict=failed || verdict=untested
		end_with "$verdict HPL did not finish: $(grep -Ei 'signal|error|fail|not found' hpl.log | head -n 1)"
	fi
	awk '/^WR/ { print $NF }' hpl.log >>gflops
}

test_hpl() {
	rows=$(awk -v n="$NSLOTS" 'BEGIN { for (p = int(sqrt(n)); n % p; p--); print p }')
	# After the titles and the output: one matrix, block size and grid; the residual's limit; and one of each algorithm.
	printf '%s\n' HPL burn-in - 6 1 "$order" 1 192 0 1 "$rows" $((NSLOTS / rows)) 16.0 1 2 1 4 1 2 1 1 1 1 1 1 2 64 0 0 1 8 >HPL.dat
	repeat_pass hpl_pass
	end_with figure "$(awk '{ sum += $1 } END { print sum / NR }' gflops)"
}

# NetPIPE bounces a message of 1 MiB, in three trials.
netpipe() { timeout 600 NPtcp -l 1048576 -u 1048576 -p 0 -n "$mib" -o netpipe.out "$@" >netpipe.log 2>&1; }

test_network() {
	if [ -z "$server" ]; then
		netpipe
		end_with figure 0
	fi
	# The other end's job may start later.
	started=$(date +%s)
	until netpipe -h "$server"; do
		if ! grep -q 'Cannot Connect' netpipe.log || [ $(($(date +%s) - started)) -ge 120 ]; then
			end_with "failed NetPIPE: $(tail -n 1 netpipe.log)"
		fi
		sleep 1
	done
	end_with figure "$(awk '{ rate = $1 / $3 / 1e6 } END { print rate }' netpipe.out)"
}

cd "$TMPDIR" || end_with "untested it has no TMPDIR"
"test_$test"
