package faults

import (
	"testing"

	"muster/lab/labtest"
)

// freeBSDHead gives the shared lab, and puts its site back afterwards.
func freeBSDHead(t *testing.T) *labtest.Lab {
	l := labtest.FreeBSDHead(t).EitherHead(t)
	l.KeepSite(t)
	return l
}

func TestLongKills(t *testing.T) {
	l := freeBSDHead(t)
	t.Cleanup(func() { l.Sh(t, "rm -rf $state/images/killed* $state/images/.*killed*") })
	checkKills(t, l, 3, 2)
}

func TestLongFullPool(t *testing.T) {
	l := freeBSDHead(t)
	// A reservation takes the free space of every dataset at once, and random data the rest.
	const (
		fill = `zfs create zroot/filler; zpool sync; zfs set refreservation=$(($(zfs get -Hpo value available zroot) - 4000000)) zroot/filler
			for size in 128k 4k; do dd if=/dev/random of=/var/tmp/filler.$size bs=$size 2>/dev/null || true; zpool sync; done`
		free = "! zfs list zroot/filler >/dev/null 2>&1 || zfs destroy zroot/filler; rm -f /var/tmp/filler.*; zpool sync"
	)
	t.Cleanup(func() { l.Sh(t, free) })
	checkFullDisk(t, l, fill, free)
}

func TestLongKilledDaemons(t *testing.T) {
	l := freeBSDHead(t)
	kill := func(daemons ...string) {
		script, wants := "", []string{}
		for _, daemon := range daemons {
			script += "pids=$(service " + daemon + " status | sed 's/.* pid //; s/\\.$//'); kill -KILL $pids; pwait $pids 2>/dev/null || true\n"
			wants = append(wants, daemon+" is not running")
		}
		l.Sh(t, script+"muster apply", wants...)
	}
	kill("dnsmasq", "sge_qmaster", "munged", "gmond", "gmetad", "nagios", "mountd", "nfsd", "conserver", "ntpd", "muster_syslog", "muster_mail")
	kill("rpcbind")
	converges(t, l)
	l.Sh(t, "rpcinfo -T udp 10.5.0.1 nfs 3; showmount -e 10.5.0.1; muster run -c 'ls /home/demo /usr/share/misc' @all")
}

func TestLongHungDaemons(t *testing.T) {
	l := freeBSDHead(t)
	checkHungDaemons(t, l)

	t.Run("a stopped daemon is not restarted, which rc would wait on for ever", func(t *testing.T) {
		pause(t, l, "ntpd")
		allGiveUp(t, l, map[string][]string{"edit 's/orphan 10/orphan 9/' /etc/ntp.conf; muster apply": {"ntpd" + hung, "kill -CONT"}})
		l.Sh(t, "pkill -CONT -x ntpd; muster apply", "restart ntpd")
	})
}

func TestLongDamagedStateFiles(t *testing.T) {
	l := freeBSDHead(t)
	l.Sh(t, "cp -a $private/secrets/bmc $scratch")
	t.Cleanup(func() {
		l.Sh(t, `rm -rf $state/outage/outage.json $state/upgrade/progress.json $state/images/tiny $private/secrets/bmc
			cp -a $scratch/bmc $private/secrets; muster resume r01n01; muster auto resume`)
	})
	checkDamagedState(t, l, false)
}

func TestLongLostRack(t *testing.T) { checkLostRack(t, freeBSDHead(t)) }
