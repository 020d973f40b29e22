# shellcheck shell=sh disable=SC2034,SC2154
# Part of configure: lets the head know what this node has.
#
# sshd names the node's stamp in the version line that it sends to whoever
# connects, so the head needs no login and the node no agent. stamp.go has the format.
#
# In $state:
#   boot        the name and the stamp that the node booted with
#   announced   the stamp that sshd gives
#   settled     the stamp of the last run, if that left nothing undone

announcement=/etc/ssh/sshd_config.stamp
sshd_pid_file=/var/run/sshd.pid
pending='' reload_sshd_too=''

read_stamp() {
	read -r _ _ _ stamp boot_stamp <<END
$(grep -s "^$address " "$conf/stamps/$subnet")
END
}

# leave_pending WORD: something is left for another push, or for a boot.
leave_pending() {
	case "$pending+" in
	*"+$1+"*) ;;
	*) pending="$pending+$1" ;;
	esac
}

# note_boot: keep the part of the stamp that only a boot changes, and the name that goes with it.
note_boot() {
	if [ ! -e "$state/boot" ]; then
		at_boot=$boot_stamp boot_name=$name
		if [ -n "$running" ]; then
			# An earlier muster booted this node.
			boot_name=$(sed -n 's/^hostname=//p' "$state/rc.conf")
			[ "$boot_name" = "$name" ] || at_boot="$at_boot,name=old"
			grep '^diskprep_[lvp]' "$state/rc.conf" >"$work/disks" || true
			grep '^diskprep_[lvp]' "$conf/profiles/$profile/rc.conf" | cmp -s - "$work/disks" || at_boot="$at_boot,disk=old"
			! grep -qs "^$address muster_networks_" "$conf/settings/$subnet" || at_boot="$at_boot,net=old"
			case $boot_stamp in *role=compute*) ;; *) at_boot="$at_boot,role=compute" ;; esac
		fi
		if [ -f /etc/muster-image ]; then
			at_boot="$at_boot,img=$(sha256sum /etc/muster-image | cut -c 1-6)"
		fi
		echo "$boot_name $at_boot" >"$state/boot"
	fi
	read -r boot_name at_boot <"$state/boot"
}

# awaits_boot KEY: that part of the stamp has changed since the boot.
awaits_boot() {
	booted=${at_boot##*"$1"=} wanted=${boot_stamp##*"$1"=}
	[ "${booted%%,*}" != "${wanted%%,*}" ]
}

# A hook may have sshd reread its configuration, and sshd ignores a signal while it does.
# So the stamp that a run without faults will end with is put in place before the hooks.
prepare_announcement() {
	sshd_pid=''
	[ -z "$running" ] || [ ! -s "$sshd_pid_file" ] || read -r sshd_pid <"$sshd_pid_file"
	if [ -n "$sshd_pid" ] && ! attempt 60 /usr/sbin/sshd -t; then
		tell failed sshd "it would not take its new configuration, so the push ended there: $said"
		exit 1
	fi
	echo "VersionAddendum muster:$stamp,$at_boot" >"$announcement"
}

announce() {
	announced=''
	[ ! -s "$state/announced" ] || read -r announced <"$state/announced"
	now=$stamp,$at_boot${pending:+,left=${pending#+}}
	[ -z "$pending" ] || echo "VersionAddendum muster:$now" >"$announcement"
	if [ -n "$sshd_pid" ] && { [ -n "$pending$reload_sshd_too" ] || [ "$now" != "$announced" ] || grep -q "${tab}etc/ssh/" "$work/changes"; }; then
		[ -z "$pending" ] || sleep 1
		reload_sshd
	fi
	echo "$now" >"$state/announced"
	[ -n "$pending" ] || [ -z "$running" ] || echo "$stamp $boot_stamp" >"$state/settled"
}

# Sessions go on. sshd writes its pid again once it listens, and the head's next command must not come sooner.
reload_sshd() {
	: >"$sshd_pid_file"
	tries=0
	if kill -HUP "$sshd_pid"; then
		while [ ! -s "$sshd_pid_file" ] && [ "$((tries += 1))" -le 300 ]; do
			sleep 0.05
		done
	fi
	[ -s "$sshd_pid_file" ] || echo "$sshd_pid" >"$sshd_pid_file"
}

tell_stamp() {
	read -r now <"$state/announced"
	tell stamp "muster:$now"
	tell wanted "$stamp,$boot_stamp"
}

# is_as_left: the last run did all that this stamp asks, and neither a file nor a mount has changed since.
is_as_left() {
	[ -n "$stamp" ] && [ -s "$state/settled" ] && read -r settled <"$state/settled" && [ "$settled" = "$stamp $boot_stamp" ] || return 1
	mounted=$newline$(list_mounts)$newline
	while read -r _ path _; do
		case $mounted in *"$newline$path$newline"*) ;; *) return 1 ;; esac
	done <"$state/fstab"
	paths=$(cat "$state/paths")
	survey "" | cmp -s - "$state/left"
}
