# shellcheck shell=sh
# Sourced by configure: adds the site's users to the image's accounts.

extend /etc/group </etc/muster/group >/etc/group.new
mv /etc/group.new /etc/group
if [ -e /etc/master.passwd ]; then
	(
		umask 077
		# The three more fields are the login class and two expiry times.
		sed 's/^\([^:]*:[^:]*:[^:]*:[^:]*\):/\1::0:0:/' /etc/muster/passwd | extend /etc/master.passwd >/etc/master.passwd.new
	)
	pwd_mkdb -p /etc/master.passwd.new
else
	extend /etc/passwd </etc/muster/passwd >/etc/passwd.new
	mv /etc/passwd.new /etc/passwd
fi
