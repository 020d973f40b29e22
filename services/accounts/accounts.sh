# shellcheck shell=sh
# Sourced by configure: adds the site's users to the image's accounts.
#
# An image may be newer than the site's last check, so a user who would take a
# name or a number from one of its accounts or groups is left out here too.

accounts=/etc/master.passwd
[ -e "$accounts" ] || accounts=/etc/passwd
# This keeps the image's files as FILE.image.
extend "$accounts" </dev/null >/dev/null
extend /etc/group </dev/null >/dev/null

# site_lines FILE: print the lines of /etc/muster/FILE that clash with nothing.
site_lines() {
	awk -F: '
		FILENAME ~ /\.image$/ { if (/^[^#+]/) { names[$1]; numbers[$3] } next }
		$1 in names || $3 in numbers { print "muster: " $1 " clashes with an account of the image" >"/dev/stderr"; next }
		{ print }
	' "$accounts.image" /etc/group.image "/etc/muster/$1"
}

site_lines group | extend /etc/group >/etc/group.new
mv /etc/group.new /etc/group
if [ "$accounts" = /etc/master.passwd ]; then
	(
		umask 077
		# The three more fields are the login class and two expiry times.
		site_lines passwd | sed -e 's/^+.*/+:*::::::::/' -e 't' -e 's/^\([^:]*:[^:]*:[^:]*:[^:]*\):/\1::0:0:/' |
			extend /etc/master.passwd >/etc/master.passwd.new
	)
	pwd_mkdb -p /etc/master.passwd.new
else
	site_lines passwd | extend /etc/passwd >/etc/passwd.new
	mv /etc/passwd.new /etc/passwd
fi
