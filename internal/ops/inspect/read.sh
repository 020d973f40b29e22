# shellcheck shell=sh
# Prints a node's hardware, for parse.go: lines of KEY=VALUE, then what geom and ifconfig say.

LC_ALL=C PATH=/bin:/usr/bin:/sbin:/usr/sbin
export LC_ALL PATH

# The lab's nodes share their machine's disks and cards, which are therefore left out.
if [ "$(uname)" = Linux ]; then
	exec awk -F '[ \t]*: *' '
		$1 == "model name" { model = $2 }
		$1 == "processor" { threads++ }
		$1 == "physical id" { socket = $2 }
		$1 == "core id" && !seen[socket, $2]++ { cores++ }
		$1 == "MemTotal" { bytes = $2 * 1024 }
		END { printf "hw.model=%s\nhw.ncpu=%d\nkern.smp.cores=%d\nhw.physmem=%.0f\n", model, threads, cores ? cores : threads, bytes }' /proc/cpuinfo /proc/meminfo
fi

sysctl -e hw.model hw.ncpu kern.smp.cores hw.physmem || exit
kenv | grep '^smbios\.'
echo '== disks'
geom disk list | grep -e 'Geom name:' -e Mediasize: -e descr: -e ident:
echo '== links'
ifconfig -a | grep -e '^[^[:space:]]' -e media: -e status: -e groups:
