# shellcheck shell=sh disable=SC2154
#
# What turns a FreeBSD root into one that many nodes boot read-only.

# install_node_file MODE NAME PATH copies a file of ../node into the image.
install_node_file() {
	tgt_dir "$(dirname "$3")"
	rm -f "$NANO_WORLDDIR/$3"
	cp "$builder/../node/$2" "$NANO_WORLDDIR/$3"
	chmod "$1" "$NANO_WORLDDIR/$3"
}

# Settings go in the defaults files, which leaves rc.conf and loader.conf to
# the site and lets those override them.
setup_netboot_etc() {
	tgt_dir etc/local usr/local
	tgt_dir2symlink usr/local/etc ../../etc/local
	tgt_touch etc/diskless etc/fstab
	echo "$NANO_NAME" >"$NANO_WORLDDIR/etc/muster-image"

	tgt_append boot/defaults/loader.conf <"$builder/../node/loader.conf"
	tgt_append etc/defaults/vendor.conf <"$builder/../node/vendor.conf"
	tgt_append etc/defaults/vendor.conf <<-END
		varsize="$((NANO_RAM_TMPVARSIZE / 2))k"
		tmpsize="$((NANO_RAM_TMPVARSIZE / 2))k"
	END

	install_node_file 444 local.lua boot/lua/local.lua
	for program in init-shell boot-failed rc fetch-settings; do
		install_node_file 555 "$program" "usr/libexec/muster/$program"
	done
	for service in mountpoints pkgdb; do
		install_node_file 555 "rc.d/$service" "etc/rc.d/$service"
	done

	# The sets leave root without a password.
	if [ -f "$NANO_WORLDDIR/etc/master.passwd" ]; then
		tgt_edit etc/master.passwd 's/^root::/root:*:/'
	fi
	if [ -f "$NANO_WORLDDIR/etc/login.conf" ]; then
		checksum "$NANO_WORLDDIR/etc/login.conf" >"$NANO_OBJ/login.conf.sum"
	fi
}

setup_netboot() {
	install_node_file 555 extract conf/base/etc/extract
	echo "$NANO_RAM_ETCSIZE" >"$NANO_WORLDDIR/conf/base/etc/md_size"
	# shellcheck disable=SC2086 # a list of words
	tgt_dir conf/default $NANO_MOUNT_POINTS
}

# The two stages under the names by which a config replaces them.
setup_nanobsd_etc() { setup_netboot_etc; }
setup_nanobsd() { setup_netboot; }

finish_image() {
	cd "$NANO_WORLDDIR" || exit
	# These would give every node the same identity and the same randomness.
	rm -f etc/hostid etc/machine-id entropy boot/entropy
	refuse_secrets
	drop_stale_login_db
	# Each boot would copy its 2 MB into /var, and libc reads it only if nsswitch.conf says so.
	grep -qsE '^[[:space:]]*services(_compat)?:([^#]*[[:space:]])?db' etc/nsswitch.conf || rm -f var/db/services.db
	# Scripts from Linux begin with #!/bin/bash, and call others that do.
	[ ! -f usr/local/bin/bash ] || [ -L bin ] || [ -e bin/bash ] || [ -L bin/bash ] || ln -s ../usr/local/bin/bash bin/bash
	list_rc_switches >usr/libexec/muster/rc-switches
	case $NANO_COMPRESS_KERNEL in
	[Yy][Ee][Ss]) "$MUSTER_TOOL" compress-kernels "$NANO_OBJ" ;;
	[Nn][Oo]) ;;
	*) die "NANO_COMPRESS_KERNEL must be YES or NO, not \"$NANO_COMPRESS_KERNEL\"" ;;
	esac
	for needed in boot/pxeboot boot/loader.efi boot/kernel/kernel sbin/init; do
		[ -f "$needed" ] || pprint 1 "warning: the image has no /$needed, so nodes may not boot it"
	done
}

# Any machine on the cluster's network can read an image.
refuse_secrets() {
	[ -f etc/master.passwd ] || return 0
	accounts=$(awk -F : '!/^#/ && length($2) >= 13 { printf " %s", $1 }' etc/master.passwd)
	[ -z "$accounts" ] ||
		die "/etc/master.passwd has a password hash for$accounts; an image is readable by every node and must hold none"
}

# login.conf.db hides its text file, and only FreeBSD can rebuild it.
drop_stale_login_db() {
	[ -f "$NANO_OBJ/login.conf.sum" ] || return 0
	[ "$(checksum etc/login.conf)" = "$(cat "$NANO_OBJ/login.conf.sum")" ] || rm -f etc/login.conf.db
	rm "$NANO_OBJ/login.conf.sum"
}

# Print "SCRIPT NAME VARIABLE" for each rc script that plainly does nothing
# while VARIABLE is NO.  ../node/rc reads the list.
list_rc_switches() {
	awk -f "$builder/rc-switches.awk" etc/rc.d/*
}
