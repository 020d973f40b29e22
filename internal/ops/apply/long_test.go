package apply_test

import (
	"testing"

	"muster/lab/labtest"
)

// replaceStart defines `replace_start DAEMON SCRIPT`, which stops the daemon. Its rc script then runs the script once, in place of its next start.
const replaceStart = `replace_start() {
	service $1 stop
	printf 'rm /usr/local/etc/rc.conf.d/%s\n%s\n' $1 "$2" >$scratch/$1
	mkdir -p /usr/local/etc/rc.conf.d; echo "start_cmd='sh $scratch/$1'" >/usr/local/etc/rc.conf.d/$1
}
`

func TestLongDaemonsThatStartSlowlyOrFail(t *testing.T) {
	l := labtest.FreeBSDHead(t).EitherHead(t)
	t.Cleanup(func() { l.Sh(t, "grep -ls $scratch /usr/local/etc/rc.conf.d/* | xargs rm -f; muster apply") })
	const rcConf = "stat -f '%i %Fm' /etc/rc.conf"
	before := l.Sh(t, rcConf)

	t.Run("apply waits for each", func(t *testing.T) {
		// One at a time, or the wait for one would hide that there is none for another.
		for daemon, answers := range map[string]string{
			"nagios": `printf '#echo up\0' | nc -NU /var/spool/nagios/rw/nagios.qh | grep -a up`,
			"mountd": "showmount -e 10.5.0.1",
			"gmetad": "nc -z 127.0.0.1 8651",
		} {
			l.Sh(t, replaceStart+"replace_start "+daemon+" 'daemon -f sh -c \"sleep 6; service "+daemon+" start\"'; muster apply; "+answers, daemon+" is not running")
		}
	})
	t.Run("one that fails is named, the rest is applied, and the next apply catches up", func(t *testing.T) {
		l.KeepSite(t)
		l.Sh(t, replaceStart+"replace_start dnsmasq 'echo out of luck; exit 1'; replace_start gmetad 'exit 0'")
		l.Fails(t, "muster node add --rack 7 020000000041", "dnsmasq failed to restart", "out of luck", "gmetad is down after a restart")
		l.Sh(t, "qconf -se r07n01; muster apply; muster apply --check", "dnsmasq is not running", "gmetad is not running")
	})
	t.Run("rc.conf is written only for a daemon that is not enabled", func(t *testing.T) {
		l.Is(t, rcConf, before)
		l.Sh(t, "service gmetad stop; service gmetad disable; muster apply; service gmetad enabled; service gmetad status")
	})
}
