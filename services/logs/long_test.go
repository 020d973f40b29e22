package logs_test

import (
	"testing"

	"muster/lab/labtest"
)

func TestLongLogsOnAFreeBSDHead(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	const (
		jobs    = "/usr/local/etc/cron.d/muster-logs"
		old     = "muster-nodes/gone.log muster-nodes/gone.log.0.gz consoles/gone.log-20010101-000000 ../spool/nagios/archives/nagios-01-01-2001-00.log"
		recent  = "muster-nodes/left.log consoles/left.log-20010101-000000"
		archive = "../spool/nagios/archives/nagios-01-01-2002-00.log"
	)
	// cron looks once a minute. conserver looks when it starts, and then only every five minutes.
	l.Sh(t, "cp -p "+jobs+" /var/tmp/muster-logs")
	t.Cleanup(func() {
		l.Sh(t, "cat /var/tmp/muster-logs >"+jobs+"; rm /var/tmp/muster-logs; cd /var/log; rm -f "+old+" "+recent+" "+archive+" consoles/r01n02.log-*")
	})
	l.Sh(t, `cd /var/log; age() { days=$1; shift; touch -t $(date -v -${days}d +%Y%m%d%H%M) "$@"; }
age 92 `+old+" "+archive+"; age 402 ../spool/nagios/archives/*2001*; age 88 "+recent+`
sed -i '' 's/^17 4 /* * /' `+jobs+`
rm -f consoles/r01n02.log-*; echo before the roll >>consoles/r01n02.log; truncate -s +10m consoles/r01n02.log
service conserver restart`)

	t.Run("newsyslog rotates a node's log and conserver's own", func(t *testing.T) {
		l.Sh(t, `cd /var/log; cp -p muster-nodes/r01n01.log /var/tmp/; rm -f conserver.0.gz; truncate -s +1100k muster-nodes/r01n01.log; truncate -s +10m conserver
newsyslog /var/log/conserver /var/log/muster-nodes/r01n01.log; ls conserver.0.gz muster-nodes/r01n01.log.0.gz`)
		// Other tests read the node's boot from its log.
		t.Cleanup(func() { l.Sh(t, "cd /var/log/muster-nodes; mv /var/tmp/r01n01.log .; rm r01n01.log.0.gz") })
		l.Eventually(t, "ssh -n r01n01 logger after rotation; sleep 1; cat /var/log/muster-nodes/r01n01.log", "after rotation")
		l.Eventually(t, "pkill -USR1 -F /var/run/conserver.pid; sleep 1; cat /var/log/conserver", "processing SIGUSR1")
	})

	t.Run("cron deletes old logs, and lines are still filed", func(t *testing.T) {
		l.Eventually(t, "sleep 3; cd /var/log; echo [$(ls "+old+" 2>/dev/null)]", "[]")
		l.Sh(t, "cat /var/tmp/muster-logs >"+jobs+"; cd /var/log; ls "+recent+" "+archive)
		l.Eventually(t, "ssh -n r01n02 logger after cron $$; sleep 1; grep \"after cron $$\" /var/log/muster-nodes/r01n02.log", "after cron")
	})

	t.Run("conserver starts a new log, and carries on", func(t *testing.T) {
		l.Eventually(t, "sleep 3; grep -am 1 'before the roll' /var/log/consoles/r01n02.log-*", "before the roll")
		l.Eventually(t, "ssh -n r01n02 'echo after the roll >/dev/console'; sleep 1; muster console --log r01n02 | tail -n 5", "after the roll")
		l.Sh(t, "[ $(stat -f %z /var/log/consoles/r01n02.log) -lt 1000000 ]")
	})
}

func TestLongLogsAndMailAreSwitchedOffTogether(t *testing.T) {
	l := labtest.FreeBSDHead(t).EitherHead(t)
	l.KeepSite(t)
	const others = "grep -vE '^muster_(mail|syslog)_enable=' /etc/rc.conf"
	before := l.Sh(t, others)
	l.Sh(t, `edit '/^\[services\]/a\
logs = false\
mail = false
' $site/cluster.toml; muster apply`, "stop muster_syslog", "stop muster_mail")
	l.Is(t, "sysrc -n muster_mail_enable muster_syslog_enable", "NO\nNO")
	l.Is(t, others, before)
	l.Is(t, "sockstat -4lq -p 26,515; ls /usr/local/etc/rc.d | grep -E 'muster_(mail|syslog)' || true", "")
}
