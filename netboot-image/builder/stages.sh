# shellcheck shell=sh disable=SC2154
#
# Reading the config, and running stages with progress and logs.

stage=
stage_count=0
started=$(date +%s)

place_output() {
	NANO_NAME=$1
	NANO_OBJ=$2
	NANO_WORLDDIR=$2/root
	NANO_LOG=$2/log
	export NANO_NAME NANO_OBJ NANO_WORLDDIR NANO_LOG
}

early_customize_cmd() { NANO_EARLY_CUSTOMIZE="$NANO_EARLY_CUSTOMIZE $*"; }
customize_cmd() { NANO_CUSTOMIZE="$NANO_CUSTOMIZE $*"; }
late_customize_cmd() { NANO_LATE_CUSTOMIZE="$NANO_LATE_CUSTOMIZE $*"; }

# nanobsd configs size their media with these; a netboot image has none.
FlashDevice() { :; }
UsbDevice() { :; }

# pprint LEVEL MESSAGE shows progress, from inside a stage too.
pprint() {
	[ "$1" -le "$PPLEVEL" ] || return 0
	printf '%4ds  %s\n' $(($(date +%s) - started)) "$2" >&4
}

die() {
	printf '%s\n' "$*" >&2
	exit 1
}

checksum() {
	sha256sum <"$1" | cut -d ' ' -f 1
}

# record_input KIND NAME [SHA256] notes something that the image is made from.
record_input() {
	printf '%s\t%s\t%s\n' "$1" "$2" "${3:-}" >>"$inputs"
}

read_config() {
	[ -n "$config" ] || return 0
	cp "$config" "$NANO_OBJ/config"
	record_input config "${config##*/}" "$(checksum "$config")"
	cd "${config%/*}/" || exit
	alias .=source_file
	source_file "$config"
}

# Catch a misspelt name before the sets are unpacked, not after.
check_customizations() {
	if [ -n "$NANO_PACKAGE_DIR" ] || [ "$NANO_PACKAGE_LIST" != "*" ]; then
		case " $NANO_CUSTOMIZE $NANO_LATE_CUSTOMIZE " in
		*" cust_pkgng "*) ;;
		*) NANO_CUSTOMIZE="cust_pkgng $NANO_CUSTOMIZE" ;;
		esac
	fi
	for _command in $NANO_EARLY_CUSTOMIZE $NANO_CUSTOMIZE $NANO_LATE_CUSTOMIZE; do
		command -v "$_command" >/dev/null ||
			die "$config: the customization $_command is neither a function nor a command"
		record_input customization "$_command"
	done
}

# The subshell must not stand in a condition, which would switch off set -e.
run_stage() {
	stage=$1
	stage_count=$((stage_count + 1))
	stage_log=$NANO_LOG/$(printf %02d "$stage_count")-${stage##*/}
	pprint 2 "$stage"
	(
		set -e
		"$stage"
	) >"$stage_log" 2>&1 </dev/null
	stage=
}

run_stages() {
	for _command in $1; do
		run_stage "$_command"
	done
}

report_failure() {
	[ -n "$stage" ] || return 0
	echo "$stage" >"$NANO_OBJ/failed"
	tail -n 15 "$stage_log" >>"$NANO_OBJ/failed"
}
