#!/bin/sh
# Runs in the lab's outer namespace for ../boot-time.sh.
set -eu
cd /run/lab/bench
id=021ab0000001 address=10.5.1.1

on_head() {
	machine enter head "$@"
}

# boot FIRMWARE IMAGE prints the firmware, the image and summarize.awk's figures.
boot() {
	machine off $id
	echo "$1" >/run/lab/qemu/firmware
	on_head muster image use "$2" @all 2>/dev/null
	: >tcpdump.log
	tcpdump -Z root -i switch -s 128 -B 65536 --immediate-mode -w capture "host $address" 2>tcpdump.log &
	until grep -q listening tcpdump.log; do sleep 0.1; done
	start=$(date +%s.%N)
	machine on $id
	# A short limit for each try, since TCP backs off from a machine that is not up.
	on_head timeout 900 sh -c "until busybox nc -w 1 $address 22 </dev/null; do sleep 0.2; done" >/dev/null 2>&1
	on_head ssh-keyscan -T 60 -t ed25519 $address 2>/dev/null | grep -q ssh-ed25519
	end=$(date +%s.%N)
	kill $!
	wait $! || true
	tcpdump -r capture -tt -n -q -e 2>/dev/null |
		awk -v label="$1 $2" -v node=$address -v start="$start" -v end="$end" -f summarize.awk
}

machine off $id
for image in ${IMAGES:=plain uncompressed muster}; do
	[ -d "/run/lab/machines/head/var/lib/muster/images/$image" ] ||
		on_head muster image build "$image" --sets /run/lab/sets -c "/run/lab/bench/$image.conf" 2>/dev/null
done

for firmware in ${FIRMWARES:-bios uefi}; do
	for image in $IMAGES; do
		boot "$firmware" "$image"
	done
done >figures

awk 'BEGIN { print "boot time         seconds  firmware  loader  kernel+rc     MB  NFS calls: loader  kernel" }
{
	printf "%-4s %-12s %7.1f %9.1f %7.1f %10.1f %6.1f %18d %7d", $1, $2, $3, $4, $5, $6, $7, $8, $9
	if ($2 == "plain") plain = $3
	else if (plain) printf "   %.2f of plain (aim: 0.5)", $3 / plain
	print ""
}' figures
