# shellcheck shell=sh
# Sourced by configure: sets the site's time zone. A plain /etc/localtime is
# the admin's, from an overlay or the image, and stays.

read -r zone </etc/muster/timezone
if [ -L /etc/localtime ] || [ ! -e /etc/localtime ]; then
	if [ -f "/usr/share/zoneinfo/$zone" ]; then
		ln -sf "/usr/share/zoneinfo/$zone" /etc/localtime
	elif [ "$zone" != UTC ]; then
		echo "muster: this image lacks the time zone $zone" >&2
	fi
fi
