# shellcheck shell=sh disable=SC2034,SC2154 # harness.sh comes first
# A disk through its life: blank, kept, edited without a new version, outdated.
partitions="swap:0:16:16 /var:25:16:0 /tmp:50:16:20 /data:rest:16:0"
install -d -o 103 -g 103 -m 750 "$root/var/spool/package"
new_disk 202m

untouched diskprep dryrun
grep -q "would partition $disk.*was blank" "$work/log" || fail "no plan"
boot none "was blank"
same "$(gpart show "$disk" | awk '/freebsd-/ { printf "%d ", $2 / 2048 }')" "16 40 20 84 "
swapinfo | grep -q "label/swap-v1-" || fail "no swap"
same "$(stat -f %Mp%Lp "$root/tmp" "$root/data" "$root/var" | xargs)" "1777 1777 0755"
same "$(stat -f %u:%g:%Lp "$root/var/spool/package")" 103:103:750
echo result >"$root/data/file"
echo old >"$root/var/db/pkg/stale"
! diskprep start || fail "it ran twice in one boot"

# A new image brings its own package database; leave to wipe changes nothing.
shut_down
echo second >"$root/var/db/pkg/local.sqlite"
wipe=YES
boot none "kept its data"
same "$(cat "$root/data/file" "$root"/var/db/pkg/* | xargs)" "result second"

wipe=NO partitions="swap:0:32:32 /var:25:16:0 /tmp:50:16:20 /data:rest:16:0"
boot none "sizes are not the layout's"
partitions="/var:0:32:32 /data:0:32:32"
untouched boot layout "raise the version"

version=2
boot none "had another layout or version"
[ ! -e "$root/data/file" ] || fail "old data is still there"
same "$(fstyp -l "/dev/${disk}p3")" "ufs data-v2"

# Free space on the disk is no reason to partition again.
echo result >"$root/data/file"
boot none "kept its data"
same "$(cat "$root/data/file") $(gpart show "$disk" | grep -c freebsd-ufs)" "result 2"

layout=other
diskprep dryrun
grep -q "would partition.*another layout" "$work/log" || fail "another layout's version 2 was taken for this one's"
