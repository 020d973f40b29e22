# shellcheck shell=sh
# Sourced by configure: adds the site's users and projects to the image's accounts and groups.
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

# find_shell SHELL: print its path on this node, or that of a stand-in.
find_shell() {
	shell_dirs='@SHELL_DIRS@' general_shells=' @GENERAL_SHELLS@ '
	case $1 in /*) if [ -f "$1" ]; then echo "$1" && return; fi ;; esac
	for shell_dir in $shell_dirs; do
		if [ -f "$shell_dir/${1##*/}" ]; then echo "$shell_dir/${1##*/}" && return; fi
	done
	case $general_shells in
	*" ${1##*/} "*) echo /bin/sh ;;
	*) echo /usr/sbin/nologin ;;
	esac
}

# site_accounts MARK: print the users' lines with this node's shells, and with MARK, which sshd refuses, for a locked user's password.
site_accounts() {
	site_shells=$(awk -F: '$7 != "" && $7 != "/bin/sh" && !seen[$7]++ { print $7 }' /etc/muster/passwd |
		while read -r shell; do printf '%s %s ' "$shell" "$(find_shell "$shell")"; done)
	site_lines passwd | awk -F: -v OFS=: -v mark="$1" -v now="$(date +%s)" -v shells="$site_shells" '
		BEGIN { for (i = split(shells, words, " "); i > 0; i -= 2) paths[words[i - 1]] = words[i] }
		FILENAME == "/etc/muster/locks" { if ($3 <= now) locked[$1]; next }
		$1 in locked { $2 = mark $2 }
		$7 in paths { $7 = paths[$7] }
		{ print }
	' /etc/muster/locks -
}

site_lines group | extend /etc/group >/etc/group.new
mv /etc/group.new /etc/group
if [ "$accounts" = /etc/master.passwd ]; then
	(
		umask 077
		# The three more fields are the login class and two expiry times.
		site_accounts '*LOCKED*' | sed -e 's/^+.*/+:*::::::::/' -e 't' -e 's/^\([^:]*:[^:]*:[^:]*:[^:]*\):/\1::0:0:/' |
			extend /etc/master.passwd >/etc/master.passwd.new
	)
	pwd_mkdb -p /etc/master.passwd.new
else
	site_accounts '!' | extend /etc/passwd >/etc/passwd.new
	mv /etc/passwd.new /etc/passwd
fi
