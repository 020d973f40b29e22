# shellcheck shell=sh disable=SC2034,SC2154 # harness.sh comes first
# Disks that diskprep did not make, or that someone has used since.
left_alone() {
	untouched boot foreign "$disk holds data that diskprep did not make"
}

new_disk
gpart create -s mbr "$disk" && gpart add -t linux-data "$disk"
left_alone

new_disk
newfs -L var-v1 "/dev/$disk" >/dev/null
left_alone

# No known format, and only in the middle.
new_disk
echo data | dd of="/dev/$disk" bs=1m seek=50 conv=sync status=none
left_alone

# A blank disk is taken before one that may be wiped.
foreign=$disk foreign_image=$image
new_disk
disks="$foreign $disk" wipe=YES image=$foreign_image
untouched boot none "$disk was partitioned"
disks='' wipe=NO

shut_down
new_disk
boot none "was blank"
shut_down
newfs -L precious "/dev/${disk}p3" >/dev/null
version=2
left_alone

# Other systems' installers replace the table but keep the boot code.
shut_down
gpart delete -i 3 "$disk" && gpart add -t linux-data "$disk"
left_alone

# Metadata of BIOS RAID, with the array assembled, must not survive a wipe.
new_disk
first=$disk
new_disk
graid label Intel old RAID1 "$first" "$disk"
graid status -s | grep -q "$disk" || fail "no array"
boot foreign "left alone"
# A pause after each write gives the kernel time to assemble it again.
mkdir "$work/bin"
printf '#!/bin/sh\n/bin/dd "$@" && sleep 0.2\n' >"$work/bin/dd"
chmod +x "$work/bin/dd"
wipe=YES
boot none "wiping is allowed"
rm "$work/bin/dd"
wipe=NO
boot none "kept its data"
! graid status -s | grep -q "$disk" || fail "the array is back"
