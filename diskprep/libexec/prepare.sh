#!/bin/sh
# Choose a disk and bring it into use: sh prepare.sh start|dryrun
#
# rc.d/diskprep runs this with its settings in the environment. "start" prints
# one line, CAUSE|DISK|REASON, where a CAUSE of "none" means that the disk is
# mounted. "dryrun" prints the plan and writes nothing.
# shellcheck disable=SC2154,SC2317 # variables and functions are shared with the sourced files
set -fu
umask 022

mode=$1
for part in labels inspect partition mount; do
	# shellcheck source=/dev/null
	. "$diskprep_libexec/$part.subr"
done
# The tools' output must not be taken for the outcome.
exec 3>&1 >&2

disk=
notes=

note() {
	notes="${notes:+$notes; }$1"
}

# finish CAUSE REASON
finish() {
	reason=$2${2:+${notes:+; }}$notes
	if [ "$mode" = start ]; then
		[ "$1" = none ] || release_disk
		echo "$1|$disk|$reason" >&3
	elif [ "$1" = none ]; then
		echo "$reason" >&3
	else
		echo "would run in RAM: $reason" >&3
	fi
	exit 0
}

# must DOING COMMAND... gives the disk up if the command fails.
must() {
	doing=$1
	shift
	"$@" >/dev/null 3>&- || finish failing "$disk failed while $doing"
}

# The root is read-only, so a mount point cannot be made at boot, except
# inside another of the layout's file systems.
check_mount_points() {
	writable="/var /tmp"
	for entry in $diskprep_partitions; do
		path=${entry%%:*}
		[ "$path" = swap ] && continue
		found=
		[ -d "$diskprep_root$path" ] && found=yes
		for parent in $writable; do
			case $path in "$parent"/*) found=yes ;; esac
		done
		[ -n "$found" ] || finish layout "the image has no directory $path to mount on"
		writable="$writable $path"
	done
}

# Set disk and condition to the best disk's, and note why others are unfit.
choose_disk() {
	best=0
	for candidate in $(list_fixed_disks); do
		[ "$mode" = start ] && echo "$candidate" >"$diskprep_work/disk"
		inspect_disk "$candidate"
		case $found in
		current) rank=9 ;;
		edited) rank=8 ;;
		outdated | unfinished | torn) rank=7 ;;
		blank) rank=6 ;;
		wipeable) rank=5 ;;
		foreign) rank=3 && note "$candidate holds data that diskprep did not make, and was left alone" ;;
		failing) rank=2 && note "$candidate cannot be read" ;;
		small) rank=1 && note "$candidate is too small for layout $diskprep_layout, at $((disk_bytes >> 20)) MiB" ;;
		esac
		if [ "$rank" -gt "$best" ]; then
			best=$rank disk=$candidate condition=$found
		fi
	done
	[ -n "$disk" ] || finish nodisk "there is no fixed disk"
	[ "$mode" = start ] && echo "$disk" >"$diskprep_work/disk"
	case $condition in
	foreign | failing | small) finish "$condition" "" ;;
	edited) finish layout "$disk has $layout_title with other partitions; raise the version to repartition it" ;;
	esac
	measure_disk "$disk"
	read_table "$disk"
}

keep_disk() {
	[ "$table_sizes" = "$sizes" ] || note "its sizes are not the layout's; raise the version to repartition it"
	[ "$mode" = start ] || finish none "would check $disk and mount it with its data"
	recover_table
	if check_file_systems; then
		mount_disk
		finish none "$disk has $layout_title and kept its data"
	fi
	[ "$diskprep_wipe" = YES ] ||
		finish damaged "fsck cannot repair $damaged on $disk; allow wiping to make it anew"
	note "fsck could not repair $damaged"
	condition=damaged
}

renew_disk() {
	case $condition in
	blank) was="was blank" ;;
	outdated) was="had another layout or version" ;;
	unfinished | torn) was="was left half partitioned" ;;
	wipeable) was="held other data, and wiping is allowed" ;;
	damaged) was="was damaged, and wiping is allowed" ;;
	esac
	if [ "$mode" = dryrun ]; then
		describe_partitions >&3
		finish none "would partition $disk for $layout_title: it $was"
	fi
	echo "diskprep: partitioning $disk"
	case $condition in wipeable | torn) erase_disk ;; esac
	partition_disk
	mount_disk
	finish none "$disk was partitioned for $layout_title: it $was"
}

layout_title="layout $diskprep_layout version $diskprep_version"
check_mount_points
choose_disk
[ "$condition" = current ] && keep_disk
renew_disk
