# shellcheck shell=sh disable=SC2154
# Part of configure: puts the node's files together aside, and renames into /etc
# those that differ. So no program reads half a file, and a symbolic link is
# replaced, not written through. Paths are written as etc/NAME.
#
# In $state:
#   paths          the files and directories of the last run, each directory before its files
#   files          the files that are muster's
#   image/         the image's files that those replaced
#   made           the directories that the image lacks, the innermost first
#   links/         the image's links and files that such a directory replaced
#   adjusted       the former mode and owner of each directory that a rule changed
#   left           a survey of the paths as the last run left them
#   removed        the files that have gone since then
#   rules          the rules of the last run

new=$work/new
originals=''

# survey ROOT...: print the type, mode and owner of each of $paths that exists under a root, and the digest of each plain file.
# shellcheck disable=SC2086 # Lists of lines.
survey() {
	IFS=$newline present='' plain=''
	for root; do
		for path in $paths; do
			if [ -L "$root$path" ] || [ -d "$root$path" ]; then
				present=$present$root$path$newline
			elif [ -f "$root$path" ]; then
				plain=$plain$root$path$newline
			fi
		done
	done
	if [ -e /proc/self/mounts ]; then
		stat -c '%A %a %u:%g %n' $present $plain
	else
		stat -f '%Sp %Mp%Lp %u:%g %N' $present $plain
	fi
	sha256sum $plain
	IFS=" $tab$newline"
}

start_work() {
	[ ! -e "$work" ] || rm -rf "$work"
	umask 077
	mkdir -p "$new/etc/ssh"
	umask 022
	: >"$state/settled"
	[ ! -e "$state/paths" ] || return 0
	for record in files made adjusted left removed rules todo rc.conf fstab; do
		: >"$state/$record"
	done
	if [ -n "$running" ]; then
		# An earlier muster booted this node, and kept no originals.
		cp /etc/rc.conf.local "$state/rc.conf"
		cp /etc/fstab "$state/fstab"
		if [ -f /conf/etc.tar.gz ]; then
			originals=$work/archive
			mkdir "$originals"
			LC_ALL=C tar -xpf /conf/etc.tar.gz --numeric-owner -C "$originals"
		fi
	fi
	: >"$state/paths"
}

end_work() {
	rm -rf "$work"
}

# perform: run each line of standard input as a command, whose words are between tabs.
perform() {
	while IFS= read -r line; do
		IFS=$tab
		# shellcheck disable=SC2086
		set -- $line
		IFS=" $tab$newline"
		"$@" </dev/null
	done
}

add_layer() {
	[ ! -d "$1/etc" ] || cp -Rpf "$1/etc/." "$new/etc"
	[ -f "$1/rules" ] || return 0
	while IFS= read -r rule; do
		printf '%s\n' "$rule"
		case $rule in
		dir* | own-dir*) [ -d "$new/${rule##*"$tab"}" ] || mkdir -p "$new/${rule##*"$tab"}" ;;
		esac
	done <"$1/rules" >>"$work/rules"
}

stage_files() {
	: >"$work/rules"
	: >"$work/directories"
	cp -Rpf "$conf/common/." "$new/etc"
	add_layer "$conf/profiles/$profile"
	{
		echo "hostname=$name"
		print_file "$conf/profiles/$profile/rc.conf"
		[ ! -f "$conf/settings/$subnet" ] || awk -v address="$address" '$1 == address { print substr($0, length(address) + 2) }' "$conf/settings/$subnet"
	} >"$new/etc/rc.conf.local"
	echo "$address	$name" >>"$new/etc/hosts"
	# execd goes on looking up the name that the node booted with.
	[ "$boot_name" = "$name" ] || echo "$address	$boot_name" >>"$new/etc/hosts"
	extend /etc/fstab <"$conf/profiles/$profile/fstab" >"$new/etc/fstab"
	umask 077
	printf '%s\n' '-----BEGIN OPENSSH PRIVATE KEY-----' "$host_key" '-----END OPENSSH PRIVATE KEY-----' >"$new/etc/ssh/ssh_host_ed25519_key"
	umask 022

	while read -r overlay; do
		add_layer "$conf/overlays/$overlay"
	done <"$conf/profiles/$profile/overlays"
	add_layer "$conf/overlays/$name"
	if [ -f "$conf/rendered/$subnet" ]; then
		LC_ALL=C awk -v address="$address" -v root="$new" -f "$conf/lib/templates.awk" "$conf/rendered/$subnet"
	fi
	paths=$(cd "$new" && find etc -mindepth 1)
}

# is_extended PATH: a hook has added to the file, and keeps what it started from as PATH.image.
is_extended() {
	[ -f "/$1.image" ] && [ ! -e "$new/$1.image" ]
}

# keep_original STORE PATH
keep_original() {
	original=$originals/$2 kept=$state/$1/$2
	[ -n "$originals" ] || ! is_extended "$2" || original=/$2.image
	[ -f "$original" ] || [ -L "$original" ] || return 0
	[ -d "${kept%/*}" ] || mkdir -p "${kept%/*}"
	rm -f "$kept"
	cp -PRp "$original" "$kept"
}

# restore STORE PATH
restore() {
	if [ -L "$state/$1/$2" ] || [ -f "$state/$1/$2" ]; then
		mv -f "$state/$1/$2" "/${2%/*}/"
	else
		rm -f "/$2"
	fi
}

is_directory() {
	[ -d "$1" ] && [ ! -L "$1" ]
}

# remove_departed: take away what the last run installed and this one does not, and put the image's back.
remove_departed() {
	staying=''
	while IFS= read -r path; do
		if [ -f "$new/$path" ]; then
			staying=$staying$path$newline
		elif ! is_directory "/$path"; then
			restore image "$path"
			! is_extended "$path" || rm "/$path.image"
			printf '%s\n' "$path" >>"$state/removed"
		fi
	done <"$state/files"
	printf %s "$staying" >"$state/files"

	# A directory that holds something else by now stays.
	made=''
	while IFS= read -r path; do
		if [ ! -d "$new/$path" ] && rmdir "/$path" 2>/dev/null; then
			restore links "$path"
		else
			made=$made$path$newline
		fi
	done <"$state/made"
}

make_directories() {
	IFS=$newline
	for path in $paths; do
		if [ -d "$new/$path" ] && ! is_directory "/$path"; then
			if [ -L "/$path" ] || [ -e "/$path" ]; then
				keep_original links "$path"
				rm "/$path"
			fi
			mkdir -m 755 "/$path"
			made=$path$newline$made
		fi
	done
	IFS=" $tab$newline"
	printf %s "$made" >"$state/made"
}

# The steps that attributes.awk and install.awk ask for.

take_over() {
	for path; do
		keep_original image "$path"
		printf '%s\n' "$path" >>"$state/files"
	done
}

# readjust MODE OWNER DIRECTORY
readjust() {
	! is_directory "/$3" || { chown "$2" "/$3" && chmod "$1" "/$3"; }
}

# put DIRECTORY PATH...
put() {
	directory=$1
	shift
	for path; do
		[ "$path" = etc/fstab ] || ! is_extended "$path" || rm "/$path.image"
	done
	cd "$new" || exit
	mv -f "$@" "/$directory/"
	cd /
}

install_files() {
	cd "$new" || exit
	awk -v directories="$work/directories" -f "$conf/lib/attributes.awk" "$work/rules" >"$work/steps"
	perform <"$work/steps"
	cd /
	remove_departed
	make_directories
	printf '%s\n' "$paths" >"$state/paths"
	survey "" "$new/" >"$work/before"
	awk -v staging="$new/" -v adjusted="$state/adjusted" -f "$conf/lib/survey.awk" -f "$conf/lib/install.awk" table=files "$state/files" table=made "$state/made" \
		table=adjusted "$state/adjusted" table=directories "$work/directories" table=before "$work/before" >"$work/steps"
	perform <"$work/steps"
}
