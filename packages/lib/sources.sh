# shellcheck shell=sh
# The port's distfiles, from Debian's pool, and its patches.

fetch_distfiles() {
	for file in $(port_var DISTFILES); do
		want=$(awk -v file="($file)" '$1 == "SHA256" && $2 == file { print $4 }' "$RECIPE/port/distinfo")
		[ -n "$want" ] || die "$RECIPE/port/distinfo has no SHA256 for $file"
		distfile=$CROSS_CACHE/distfiles/$file
		[ -f "$distfile" ] && [ "$(sha256 "$distfile")" = "$want" ] && continue
		mirror=$(debian_mirror)
		url=${mirror%/}/$(port_var DEBIAN_SUBDIR)/$file
		rm -f "$distfile.part"
		# apt's downloader knows this machine's proxies and mirror lists.
		/usr/lib/apt/apt-helper -o Acquire::Retries=3 download-file "$url" "$distfile.part" ||
			die "cannot download $url; set DEBIAN_MIRROR, or put the file in $CROSS_CACHE/distfiles"
		[ "$(sha256 "$distfile.part")" = "$want" ] ||
			die "$url does not have the checksum in $RECIPE/port/distinfo"
		mv "$distfile.part" "$distfile"
	done
}

debian_mirror() {
	# shellcheck disable=SC2016 # The format is apt's.
	: "${DEBIAN_MIRROR:=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)}"
	[ -n "$DEBIAN_MIRROR" ] || die "apt knows no Debian mirror; run apt-get update, or set DEBIAN_MIRROR"
	echo "$DEBIAN_MIRROR"
}

extract_distfiles() {
	[ "$WRKSRC" = "$WRKDIR" ] || rm -rf "$WRKSRC"
	for file in $(port_var DISTFILES); do
		bsdtar -xf "$CROSS_CACHE/distfiles/$file" -C "$WRKDIR" --no-same-owner
	done
	[ -n "$(port_var DISTFILES)" ] || mkdir -p "$WRKSRC"
	[ -d "$WRKSRC" ] || die "the distfiles did not unpack to $WRKSRC; set WRKSRC in the port"
}

apply_patches() {
	for file in "$FILESDIR"/patch-*; do
		[ -f "$file" ] || continue
		patch --batch --forward --fuzz=0 --no-backup-if-mismatch -p0 <"$file" || die "$file does not apply"
	done
}
