# shellcheck shell=sh disable=SC2034,SC2154 # harness.sh comes first
# A power cut between the sectors of a partition table's write. The kernel
# writes the first sector, the entries, the header, and then the backup.
copy_sectors() {
	dd if="$new" of="/dev/$disk" skip="$1" seek="$1" count="$2" status=none
}

new_disk
version=2
boot none "was blank"
shut_down
new=$image

version=1
new_disk
copy_sectors 0 1
boot none "half partitioned"

new_disk
copy_sectors 0 1
copy_sectors 2 32
boot none "half partitioned"

# New entries under the old header: the backup still has version 1.
echo result >"$root/var/file"
shut_down
copy_sectors 2 32
boot none "kept its data"
same "$(cat "$root/var/file") $(gpart status -s "$disk" | grep -c CORRUPT)" "result 0"
