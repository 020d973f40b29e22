# shellcheck shell=sh
# Prints "METRIC VALUE" lines as FreeBSD's own tools see them, in Ganglia's units. Rates are over six seconds.

counters() {
	echo "$(date +%s.%N) $(sysctl -n kern.cp_time) $(netstat -ibn | awk '
		/<Link/ && !/^lo/ { pi += $(NF-7); bi += $(NF-4); po += $(NF-3); bo += $(NF-1) }
		END { print bi, bo, pi, po }')"
}

{ counters && sleep 6 && counters; } | awk '
	NR == 1 { split($0, before); next }
	{
		for (i = 1; i <= NF; i++) d[i] = $i - before[i]
		percent = (d[2] + d[3] + d[4] + d[5] + d[6]) / 100
		print "cpu_user", d[2] / percent; print "cpu_nice", d[3] / percent
		print "cpu_system", (d[4] + d[5]) / percent; print "cpu_idle", d[6] / percent
		print "cpu_aidle", 100 * $6 / ($2 + $3 + $4 + $5 + $6)
		print "bytes_in", d[7] / d[1]; print "bytes_out", d[8] / d[1]
		print "pkts_in", d[9] / d[1]; print "pkts_out", d[10] / d[1]
	}'
sysctl -n hw.ncpu hw.physmem hw.pagesize vfs.bufspace vm.stats.vm.v_free_count vm.stats.vm.v_inactive_count \
	vm.loadavg kern.boottime | xargs | awk '{
		print "cpu_num", $1; print "mem_total", $2 / 1024; print "mem_buffers", $4 / 1024
		print "mem_free", $5 * $3 / 1024; print "mem_cached", $6 * $3 / 1024
		print "load_one", $8; print "load_five", $9; print "boottime", $15 + 0
	}'
swapinfo -k | awk '/^\/dev/ { total += $2; free += $4 } END { print "swap_total", total + 0; print "swap_free", free + 0 }'
df -kl | awk '/^\/dev\// && !/^\/dev\/md/ {
		total += $2; free += $4
		if (100 * $3 / ($3 + $4) > fullest) fullest = 100 * $3 / ($3 + $4)
	}
	END { print "disk_total", total * 1024e-9; print "disk_free", free * 1024e-9; print "part_max_used", fullest + 0 }'
echo "proc_total $(ps -axH -o pid= | wc -l)"
echo "mtu $(ifconfig -u | awk '/ mtu / && !/LOOPBACK/ { print $NF }' | sort -n | head -n 1)"
