# shellcheck shell=sh disable=SC2034 # the cases use these variables
#
# What the scripts in cases/ need to run the installed diskprep against memory
# disks. Each is run as root on FreeBSD, with this file before it.
set -eu
export PATH=/sbin:/bin:/usr/sbin:/usr/bin LC_ALL=C

work=$(mktemp -d /var/tmp/diskprep-test.XXXXXX)
root=$work/root
units=
mkdir -p "$root/var/db/pkg" "$root/tmp" "$root/data"
echo first >"$root/var/db/pkg/local.sqlite"

version=1 wipe=NO layout=test timeout=600 disks=
partitions="swap:0:16:16 /var:rest:16:0"

fail() {
	echo "FAILED: $*"
	cat "$work/status" "$work/log"
	exit 1
}

# attach FILE [MDCONFIG OPTION...] sets disk.
attach() {
	file=$1
	shift
	disk=$(mdconfig -f "$file" -o async "$@")
	units="$disk $units"
}

# new_disk [SIZE [MDCONFIG OPTION...]] sets disk, and image to the file behind it.
new_disk() {
	image=$(mktemp "$work/disk.XXXXXX")
	truncate -s "${1:-100m}" "$image"
	[ $# = 0 ] || shift
	attach "$image" "$@"
}

shut_down() {
	mount -p | awk -v root="$root/" 'index($2, root) == 1 { print $2 }' | tail -r | xargs umount -f
	glabel status -s | awk '$1 ~ /^label/ && $3 ~ /^md/ { print "/dev/" $1 }' | xargs -n 1 swapoff >/dev/null 2>&1 || :
	rm -f "$work/status"
}

discard_disks() {
	shut_down
	for unit in $units; do
		gnop destroy -f "$unit.nop" 2>/dev/null || :
		mdconfig -d -u "$unit" -o force
	done
	units=
}
trap 'discard_disks; rm -rf "$work"' EXIT

# The node's rc.conf would override the environment, so the settings are given
# to a copy of the script, just after it has loaded them.
sed "/^load_rc_config/a\\
. $work/settings
" /etc/rc.d/diskprep >"$work/diskprep"

diskprep() {
	cat >"$work/settings" <<-END
		diskprep_enable=YES diskprep_wipe=$wipe diskprep_layout=$layout diskprep_version=$version
		diskprep_partitions='$partitions' diskprep_disks='${disks:-$disk}' diskprep_timeout=$timeout
		diskprep_root=$root diskprep_status=$work/status PATH=$work/bin:$PATH
	END
	sh "$work/diskprep" "$1" >"$work/log" 2>&1 </dev/null
}

# boot CAUSE TEXT starts diskprep afresh and checks its status, and that /var
# is whole and on the right kind of device.
boot() {
	shut_down
	diskprep start || fail "diskprep exited with $?"
	state=ram device=tmpfs
	[ "$1" != none ] || state=ok device=/dev/md
	case $(cat "$work/status") in
	"state=$state"?"cause=$1"?"layout=$layout"?"version=$version"*"$2"*) ;;
	*) fail "wanted cause $1 and '$2'" ;;
	esac
	mount -p | grep -q "^${device}[^[:space:]]*[[:space:]]*$root/var" || fail "/var is not on $device"
	[ -s "$root/var/db/pkg/local.sqlite" ] || fail "the package database is missing"
}

# untouched COMMAND... checks that the command writes nothing to the disk.
untouched() {
	shut_down
	touch -t 200001010000 "$image"
	before=$(stat -f %m "$image")
	"$@"
	[ "$(stat -f %m "$image")" = "$before" ] || fail "$disk was written to"
}

# same GOT WANTED
same() {
	[ "$1" = "$2" ] || fail "got '$1', wanted '$2'"
}

# cut_everywhere CAUSE TEXT boots once, copying the disk as it is before each
# command that writes to it. That is what a power cut then would have left.
# Each copy must boot to a sound layout.
cut_everywhere() {
	mkdir "$work/bin" "$work/cuts"
	for tool in dd gpart glabel newfs newfs_msdos umount tar; do
		cat >"$work/bin/$tool" <<-END
			#!/bin/sh
			case "$tool \$*" in
			*of=/dev/md* | gpart\ commit* | gpart\ modify* | glabel\ label* | newfs* | umount*efi | tar*files.tar\ --numeric*)
				cp $image "\$(mktemp $work/cuts/$tool.XXXXXX)" ;;
			esac
			exec $(command -v $tool) "\$@"
		END
		chmod +x "$work/bin/$tool"
	done
	boot "$@"
	rm -r "${work:?}/bin"
	set -- "$work"/cuts/*
	[ $# -ge 11 ] || fail "only $# cuts"
	for cut; do
		discard_disks
		attach "$cut"
		boot none "layout test version $version"
		same "$(fstyp -l "/dev/${disk}p3")" "ufs var-v$version"
	done
	echo "mended $# cuts"
}
