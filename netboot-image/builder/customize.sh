# shellcheck shell=sh
#
# The stock customizations, and functions for writing others.
# Their paths are relative to the image's root.

tgt_dir() {
	for _path; do
		mkdir -p "$NANO_WORLDDIR/$_path"
	done
}

tgt_touch() {
	for _path; do
		touch "$NANO_WORLDDIR/$_path"
	done
}

# tgt_dir2symlink DIRECTORY TARGET
tgt_dir2symlink() {
	rm -rf "${NANO_WORLDDIR:?}/${1:?}"
	ln -s "$2" "$NANO_WORLDDIR/$1"
}

# tgt_append FILE adds standard input to FILE.
tgt_append() {
	tgt_dir "$(dirname "$1")"
	cat >>"$NANO_WORLDDIR/$1"
}

# tgt_edit FILE SCRIPT is sed -E in place, which GNU and BSD spell differently.
tgt_edit() {
	sed -E "$2" "$NANO_WORLDDIR/$1" >"$NANO_OBJ/edited"
	cat "$NANO_OBJ/edited" >"$NANO_WORLDDIR/$1"
	rm "$NANO_OBJ/edited"
}

# CR COMMAND runs a command inside the image.
CR() {
	[ "$(uname -s)" = FreeBSD ] || die "CR runs the image's own programs, which needs a FreeBSD host: $*"
	chroot "$NANO_WORLDDIR" /bin/sh -exc "$*"
}

# Choose the first serial port for the console, whichever the firmware uses.
cust_comconsole() {
	speed=$(printf '%s\n' "$NANO_BOOT2CFG" | sed -n 's/.*-S *\([0-9][0-9]*\).*/\1/p')
	tgt_append boot/defaults/loader.conf <<-END
		console="comconsole"
		comconsole_speed="${speed:-115200}"
		boot_serial="YES"
	END
	[ -f "$NANO_WORLDDIR/etc/ttys" ] || return 0
	tgt_edit etc/ttys '
		/^ttyu0/s/([[:space:]])off([[:space:]])/\1onifconsole\2/
		/^ttyv[1-9]/s/([[:space:]])on(ifexists)?([[:space:]])/\1off\3/'
}

cust_allow_ssh_root() {
	tgt_edit etc/ssh/sshd_config 's/^#?PermitRootLogin[[:space:]].*/PermitRootLogin yes/'
	grep -q '^PermitRootLogin yes' "$NANO_WORLDDIR/etc/ssh/sshd_config" ||
		echo 'PermitRootLogin yes' | tgt_append etc/ssh/sshd_config
}

# Files keep their modes and become root's: whoever owns them in a checkout
# should not own them on every node.
cust_install_files() {
	files=$NANO_TOOLS/Files
	[ -d "$files" ] || die "cust_install_files: there is no directory $files in $PWD"
	bsdtar -cf "$NANO_OBJ/files.tar" -C "$files" --format gnutar \
		--uid 0 --gid 0 --uname root --gname wheel \
		--exclude .git --exclude .hg --exclude .svn --exclude CVS .
	"$MUSTER_TOOL" unpack-files "$NANO_OBJ" "$NANO_OBJ/files.tar"
	rm "$NANO_OBJ/files.tar"
	record_input files Files "$("$MUSTER_TOOL" digest "$files")"

	[ -n "$NANO_CUST_FILES_MTREE" ] || return 0
	"$MUSTER_TOOL" set-owners "$NANO_OBJ" "$NANO_CUST_FILES_MTREE"
	record_input files "${NANO_CUST_FILES_MTREE##*/}" "$(checksum "$NANO_CUST_FILES_MTREE")"
}

cust_pkgng() {
	if [ -z "$NANO_PACKAGE_DIR" ] && [ "$NANO_PACKAGE_LIST" = "*" ] && [ ! -d "$NANO_TOOLS/Pkg" ]; then
		pprint 1 "no packages: there is no directory $NANO_TOOLS/Pkg in $PWD"
		return 0
	fi
	"$MUSTER_TOOL" install-packages "$NANO_OBJ" "${NANO_PACKAGE_DIR:-$NANO_TOOLS/Pkg}" \
		"$NANO_PACKAGE_KEYS" "$NANO_PACKAGE_LIST" >&4
}

# Run Linux programs.  rc.d/linux mounts over these directories, and cannot make
# them on a read-only root.
cust_linux() {
	tgt_dir compat/linux/proc compat/linux/sys compat/linux/dev
	echo 'linux_enable="YES"' | tgt_append etc/defaults/vendor.conf
}
