# shellcheck shell=sh
# Packs STAGEDIR as pkg-create(8) would: a zstd tar that starts with its two manifests.

tab=$(printf '\t')

# write_package OUTPUT [DEPENDENCY.pkg...]
write_package() {
	output=$1
	shift
	meta=$WRKDIR/meta
	rm -rf "$meta"
	mkdir "$meta"
	awk -v prefix="$PREFIX" -f "$FRAMEWORK/lib/plist.awk" "$TMPPLIST" >"$meta/entries"
	check_stage
	describe_entries >"$meta/described"
	shared_libraries >"$meta/libraries"
	account_script >"$meta/pre-install"
	install_script >"$meta/post-install"
	deinstall_script >"$meta/pre-deinstall"
	for dependency; do bsdtar -xqOf "$dependency" +COMPACT_MANIFEST; done >"$meta/depends"
	manifest >"$meta/+MANIFEST"
	jq -c 'del(.files, .directories, .scripts)' "$meta/+MANIFEST" >"$meta/+COMPACT_MANIFEST"
	archive_spec >"$meta/mtree"
	(cd "$meta" && bsdtar -cPf package.tar @mtree)
	zstd -qf -9 "$meta/package.tar" -o "$output.part"
	mv "$output.part" "$output"
}

check_stage() {
	awk -F "$tab" '$1 != "dir" { print $5 }' "$meta/entries" | sort >"$meta/listed"
	find "$STAGEDIR" ! -type d -printf '/%P\n' | sort >"$meta/staged"
	cmp -s "$meta/listed" "$meta/staged" && return
	comm -13 "$meta/listed" "$meta/staged" | sed 's/^/staged but not in pkg-plist: /'
	comm -23 "$meta/listed" "$meta/staged" | sed 's/^/in pkg-plist but not staged: /'
	die "the staged files differ from $RECIPE/port/pkg-plist"
}

# describe_entries prints each entry's kind, owner, group, mode, path, checksum and link target.
describe_entries() {
	while IFS=$tab read -r kind owner group mode path _; do
		staged=$STAGEDIR$path sum='' target=''
		if [ "$kind" = dir ]; then
			mkdir -p "$staged"
		elif [ -L "$staged" ]; then
			target=$(readlink "$staged")
			sum=$(link_text "$target" | sha256sum | cut -d' ' -f1)
			[ "$mode" != - ] || mode=755 # as FreeBSD makes links; Linux says 777
		else
			sum=$(sha256 "$staged")
		fi
		[ "$mode" != - ] || mode=$(stat -c %a "$staged")
		printf '%s\t' "$kind" "$owner" "$group" "$mode" "$path" "$sum"
		printf '%s\n' "$target"
	done <"$meta/entries"
}

# pkg skips an absolute target's slash but keeps the length, and so sums the closing NUL too.
link_text() {
	case $1 in
	/*) printf '%s\000' "${1#/}" ;;
	*) printf %s "$1" ;;
	esac
}

# shared_libraries prints "SONAME NAME" and "NEEDED NAME" for the staged programs and libraries.
shared_libraries() {
	staged_binaries | xargs -rd '\n' "llvm-objdump-$LLVM" -p >"$meta/headers"
	awk '$1 == "SONAME" || $1 == "NEEDED" { print $1 "\t" $2 }' "$meta/headers"
}

staged_binaries() {
	find "$STAGEDIR" -type f ! -name '*.a' ! -name '*.o' | while read -r file; do
		[ "$(head -c 4 "$file" | tr -dc '[:upper:]')" != ELF ] || echo "$file"
	done
}

# account prints NAME's line from the files that a port variable names.
account() {
	(cd "$RECIPE/port" && port_var "$2" | xargs grep -sh "^$1:") | head -n 1 | grep . ||
		die "$1 is not in $(port_var "$2")"
}

# shellcheck disable=SC2016 # The script's variables are expanded at install time.
account_script() {
	[ -n "$(port_var USERS)$(port_var GROUPS)" ] || return 0
	echo 'PW="/usr/sbin/pw${PKG_ROOTDIR:+ -R $PKG_ROOTDIR}"'
	for name in $(port_var GROUPS); do
		line=$(account "$name" GID_FILES)
		echo "$line" | awk -F: '{
			printf "if ! ${PW} groupshow %s >/dev/null 2>&1; then\n", $1
			printf "  ${PW} groupadd %s -g %s\nfi\n", $1, $3 }'
	done
	for name in $(port_var USERS); do
		line=$(account "$name" UID_FILES)
		echo "$line" | awk -F: '{
			printf "if ! ${PW} usershow %s >/dev/null 2>&1; then\n", $1
			printf "  ${PW} useradd %s -u %s -g %s -c \"%s\" -d %s -s %s\nfi\n", $1, $3, $4, $8, $9, $10 }'
	done
}

# shellcheck disable=SC2016 # As above.
install_script() {
	awk -F "$tab" '$1 == "sample" {
		printf "[ -e \"${PKG_ROOTDIR}%s\" ] || cp -p \"${PKG_ROOTDIR}%s\" \"${PKG_ROOTDIR}%s\"\n", $6, $5, $6
	}' "$meta/entries"
	[ -z "$(port_var USE_LDCONFIG)" ] || echo '[ -n "${PKG_ROOTDIR%/}" ] || /usr/sbin/service ldconfig restart >/dev/null'
}

# A sample's copy goes with the package, unless it was edited.
# shellcheck disable=SC2016 # As above.
deinstall_script() {
	awk -F "$tab" '$1 == "sample" {
		printf "if cmp -s \"${PKG_ROOTDIR}%s\" \"${PKG_ROOTDIR}%s\"; then rm \"${PKG_ROOTDIR}%s\"; fi\n", $5, $6, $6
	}' "$meta/entries"
}

manifest() {
	message=/dev/null
	for file in "$RECIPE/port/pkg-message" "$WRKDIR/pkg-message"; do
		[ ! -f "$file" ] || message=$file
	done
	for name in PKGBASE PKGVERSION PKGORIGIN COMMENT MAINTAINER WWW PREFIX CATEGORIES LICENSE LICENSE_COMB USERS GROUPS; do
		printf '%s\t%s\n' "$name" "$(port_var "$name")"
	done >"$meta/port"
	jq -cn -f "$FRAMEWORK/lib/manifest.jq" --arg abi "$ABI" --arg osversion "$OSVERSION" \
		--argjson flatsize "$(find "$STAGEDIR" -type f -printf '%s\n' | jq -s 'add // 0')" \
		--rawfile port "$meta/port" --rawfile description "$RECIPE/port/pkg-descr" \
		--rawfile entries "$meta/described" --rawfile libraries "$meta/libraries" \
		--slurpfile depends "$meta/depends" --rawfile message "$message" \
		--rawfile pre "$meta/pre-install" --rawfile post "$meta/post-install" --rawfile deinstall "$meta/pre-deinstall"
}

# archive_spec gives owners and modes in mtree's format, so the build needs no root.
archive_spec() {
	stamp=$(sed -n 's/^TIMESTAMP = //p' "$RECIPE/port/distinfo" 2>/dev/null || :)
	echo '#mtree'
	echo "/set uid=0 gid=0 uname=root gname=wheel time=${stamp:-0}.0"
	echo '+COMPACT_MANIFEST type=file mode=0644'
	echo '+MANIFEST type=file mode=0644'
	while IFS=$tab read -r kind owner group mode path _; do
		staged=$STAGEDIR$path
		# pkg wants absolute names, and in mtree a bare slash starts a command.
		printf '\\057%s uname=%s gname=%s mode=%s ' "$(mtree_word "${path#/}")" "$owner" "$group" "$mode"
		[ "$owner" = root ] || printf 'uid=%s ' "$(account "$owner" UID_FILES | cut -d: -f3)"
		[ "$group" = wheel ] || printf 'gid=%s ' "$(account "$group" GID_FILES | cut -d: -f3)"
		if [ -L "$staged" ]; then
			printf 'type=link link=%s\n' "$(mtree_word "$(readlink "$staged")")"
		elif [ "$kind" = dir ]; then
			echo type=dir
		else
			printf 'type=file contents=%s\n' "$(mtree_word "../stage$path")"
		fi
	done <"$meta/described"
}

mtree_word() { printf %s "$1" | sed 's/\\/\\134/g; s/ /\\040/g'; }
