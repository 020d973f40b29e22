# shellcheck shell=sh disable=SC2034 # build.sh reads the settings.
optional=yes

cross_install() {
	gnu_make DESTDIR="$STAGEDIR" install
	grep -rIl "$TARGET-c" "$STAGEDIR" | xargs sed -i -E "s#($WRKDIR/bin/)?$TARGET-(cc|c\+\+)#\2#g"
}
