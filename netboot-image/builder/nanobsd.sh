# shellcheck shell=sh disable=SC2034,SC2154
#
# What configs written for nanobsd(8) expect of it, and of a FreeBSD host.

# Nothing is compiled, and the files carry their own owners.
NANO_MAKE=:
NANO_METALOG=/dev/null
NANO_SRC=/usr/src
NANO_PKG_META_BASE=/var/db
NANO_NCPU=$(getconf _NPROCESSORS_ONLN)

# FreeBSD's sh looks for a sourced file in the current directory too, and allows
# an empty list of commands.  Other shells do neither.
source_file() {
	_file=$1
	shift
	case $_file in
	*/*) ;;
	*) [ ! -f "$_file" ] || _file=./$_file ;;
	esac
	if [ -f "$_file" ]; then
		[ "$_file" = "$config" ] || [ -n "$stage" ] || record_input config "${_file#./}" "$(checksum "$_file")"
		if ! sh -n "$_file" 2>/dev/null; then
			_copy=$(mktemp -d "$builder/sourced.XXXXXX")/${_file##*/}
			awk -f "$builder/empty-lists.awk" "$_file" >"$_copy"
			# A real syntax error is reported under the file's own name.
			! sh -n "$_copy" 2>/dev/null || _file=$_copy
		fi
	fi
	# shellcheck disable=SC1090
	\. "$_file"
}

# nanobsd keeps Files and Pkg in the source tree, unless the config names another place.
find_nano_tools() {
	if [ "$NANO_TOOLS" != . ]; then
		[ -d "$NANO_TOOLS" ] || [ ! -d "$NANO_SRC/$NANO_TOOLS" ] || NANO_TOOLS=$NANO_SRC/$NANO_TOOLS
	elif [ "$NANO_SRC" != /usr/src ] && [ ! -d Files ] && [ ! -d Pkg ] && [ -d "$NANO_SRC/tools/tools/nanobsd" ]; then
		NANO_TOOLS=$NANO_SRC/tools/tools/nanobsd
	fi
	# That is the default, which need not exist.
	[ "$NANO_PACKAGE_DIR" != "$NANO_TOOLS/Pkg" ] || [ -d "$NANO_PACKAGE_DIR" ] || NANO_PACKAGE_DIR=
}

[ "$(uname -s)" != FreeBSD ] || return 0

sysctl() {
	case $* in
	"-n hw.ncpu") echo "$NANO_NCPU" ;;
	*) command sysctl "$@" ;;
	esac
}

# GNU's sed would take the empty suffix of -i for its script.
sed() {
	_previous=
	for _word; do
		shift
		[ "$_previous,$_word" = -i, ] || set -- "$@" "$_word"
		_previous=$_word
	done
	command sed "$@"
}

# image_id FILE NAME gives the number that the image has for a user or group, or else NAME.
image_id() {
	awk -F : -v name="$2" '$1 == name && name != "" { name = $3; exit } END { print name }' "$NANO_WORLDDIR/etc/$1" 2>/dev/null ||
		echo "$2"
}

# This host has no wheel, and other numbers for the names that it does have.
chown() {
	_owner=
	for _word; do
		shift
		case $_owner,$_word in
		,--reference*) _owner=$_word ;;
		,-*) ;;
		,*:*) _owner=$_word _word=$(image_id master.passwd "${_word%%:*}"):$(image_id group "${_word#*:}") ;;
		,*) _owner=$_word _word=$(image_id master.passwd "$_word") ;;
		esac
		set -- "$@" "$_word"
	done
	command chown "$@"
}

command -v cpio >/dev/null || cpio() { bsdcpio "$@"; }

# The builder keeps no file flags, and a node runs pwd_mkdb as it boots.
chflags() { :; }
pwd_mkdb() { :; }
alias /usr/sbin/pwd_mkdb=pwd_mkdb 2>/dev/null || true # bash allows no slash there
