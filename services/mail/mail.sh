# shellcheck shell=sh
# Sourced by configure: has dma send mail through the head, unless the image or
# an overlay has given it a smart host.

if ! grep -qs '^SMARTHOST' /etc/dma/dma.conf || grep -q '^# Written by .muster apply' /etc/dma/dma.conf; then
	[ -d /etc/dma ] || mkdir /etc/dma
	cat /etc/muster/dma.conf >/etc/dma/dma.conf
fi

# Otherwise every node would mail root twice a night. newsyslog rotates these
# files, and periodic.conf can still override the defaults.
if [ -f /etc/defaults/periodic.conf ]; then
	for period in daily weekly monthly; do
		echo "${period}_output=/var/log/$period.log ${period}_status_security_inline=YES"
	done | extend /etc/defaults/periodic.conf >/etc/defaults/periodic.conf.new
	mv /etc/defaults/periodic.conf.new /etc/defaults/periodic.conf
fi
