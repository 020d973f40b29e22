# shellcheck shell=sh
#
# From release sets, or base packages, to a root.

fetch_sets() {
	# shellcheck disable=SC2086 # a list of words
	"$MUSTER_TOOL" fetch "$NANO_SETS_URL" "$NANO_SETS_DIR" $NANO_SETS 2>&4
}

verify_sets() {
	manifest=$NANO_SETS_DIR/MANIFEST
	[ -f "$manifest" ] || die "$NANO_SETS_DIR has no MANIFEST to check the sets against"
	for set in $NANO_SETS; do
		file=$NANO_SETS_DIR/$set.txz
		[ -f "$file" ] || die "$NANO_SETS_DIR has no $set.txz"
		wanted=$(tr -d '\r' <"$manifest" | awk -v file="$set.txz" '$1 == file { print tolower($2); exit }')
		[ -n "$wanted" ] || die "$manifest does not list $set.txz"
		found=$(checksum "$file")
		[ "$found" = "$wanted" ] ||
			die "$file does not match its SHA-256 checksum in MANIFEST: it has $found, not $wanted"
		record_input set "$set.txz" "$found"
	done
}

install_sets() {
	for set in $NANO_SETS; do
		"$MUSTER_TOOL" unpack-set "$NANO_OBJ" "$NANO_SETS_DIR/$set.txz"
	done
}

install_pkgbase() {
	"$MUSTER_TOOL" install-base "$NANO_OBJ" "$NANO_PKGBASE" "${MUSTER_PKGBASE_KEYS:-$NANO_PKGBASE_KEYS}" \
		"$NANO_SETS" "$NANO_PKGBASE_EXTRAS" >&4
}

install_extras() {
	for extra in "$MUSTER_STAGES"/*/; do
		[ -d "$extra" ] || continue
		(cd "$extra" && sh install.sh "$NANO_WORLDDIR")
	done
}
