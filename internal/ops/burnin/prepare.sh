# shellcheck shell=sh
# usage: prepare.sh OUTPUT_DIR USER TMPDIR
#
# Root runs this on a node before its burn-in. It makes the directory for the jobs' output, and describes the node.
set -eu
export LC_ALL=C PATH=/usr/local/bin:/usr/local/sbin:/usr/bin:/usr/sbin:/bin:/sbin

rm -rf "$1"
install -d -m 700 -o "$2" "$1"
: >"$1/prepared"

if [ "$(uname)" = FreeBSD ]; then
	sysctl -n hw.model hw.physmem hw.pagesize vm.stats.vm.v_free_count vm.stats.vm.v_inactive_count | awk '
		{ value[NR] = $0 }
		END { printf "cpu %s\nmemory %d\nfree %d\n", value[1], value[2] / 2^20, (value[4] + value[5]) * value[3] / 2^20 }'
	disks=$(geom disk list | sed -n 's/^ *descr: //p')
	macs=$(ifconfig -a | awk '$1 == "ether" || $1 == "hwaddr" { print $2 }')
else
	sed -n '/^model name/{s/[^:]*:/cpu/p;q;}' /proc/cpuinfo
	awk '/^MemTotal/ { printf "memory %d\n", $2 / 1024 } /^MemAvailable/ { printf "free %d\n", $2 / 1024 }' /proc/meminfo
	disks=$(cat /sys/block/*/device/model 2>/dev/null || :)
	macs=$(ip -o link | sed -n 's/.*link\/ether \([^ ]*\).*/\1/p')
fi
echo "disks $(echo "$disks" | sort | paste -sd, -)"
echo "macs $(echo "$macs" | xargs)"

df -T "$3" | awk '{ gsub(/ +/, " "); all = all " " $0 } END { print "tmp", (all ~ / (tmpfs|ramfs|nfs4?|\/dev\/md[0-9]+) / ? "none" : "disk") }'

printf programs
for program in memtester xhpl NPtcp; do
	! command -v "$program" >/dev/null || printf ' %s' "$program"
done
echo
