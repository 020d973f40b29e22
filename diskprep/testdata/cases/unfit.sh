# shellcheck shell=sh disable=SC2034,SC2154 # harness.sh comes first
# No disk, a small one, a failing one, a hung one and a damaged one.
disks=cd0 disk=
boot nodisk "no fixed disk"
same "$(stat -f %Mp%Lp "$root/tmp")" 1777
disks=

new_disk 64m
untouched boot small "too small for layout test, at 64 MiB"

new_disk
partitions="/var:0:16:16 /nowhere:rest:16:0"
untouched boot layout "no directory /nowhere"
partitions="swap:0:16:16 /var:rest:16:0"

gnop create -r 100 "$disk"
disks=$disk.nop
boot failing "cannot be read"
gnop configure -r 0 -w 100 "$disk.nop"
boot failing "failed while writing its partition table"
gnop configure -w 0 -d 8000 -q 100 "$disk.nop"
timeout=3
boot failing "not ready within 3 seconds"
gnop configure -q 0 "$disk.nop"
timeout=600 disks=

new_disk 100m -S 4096
boot none "was blank"
echo result >"$root/var/file"

# The loss of one superblock is repaired; that of all is not.
shut_down
dd if=/dev/zero of="/dev/${disk}p3" bs=8k seek=8 count=1 status=none
boot none "kept its data"
same "$(cat "$root/var/file")" result
shut_down
dd if=/dev/zero of="/dev/${disk}p3" bs=1m count=42 status=none
boot damaged "fsck cannot repair /var"
wipe=YES
boot none "was damaged"
