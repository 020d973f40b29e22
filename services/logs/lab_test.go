package logs_test

import (
	"fmt"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"muster/lab"
	"muster/lab/labtest"
)

// send logs a line as a FreeBSD node's syslogd does, to where the node's settings say. A namespace node has no syslogd.
func send(line string) string {
	return `to=$(sed -n 's/.*@//p' /etc/syslog.d/muster.conf); bash -c 'printf %s "$1" >/dev/udp/${0%:*}/${0#*:}' "$to" '<2>Jan  1 00:00:00 ` + line + `'`
}

// The time zone and the mail are tried here too, to save a lab.
func TestLogsMailAndTimeZone(t *testing.T) {
	t.Parallel()
	l := labtest.New(t, 2)
	for _, program := range []string{"rsyslogd", "exim4", "logrotate", "cron"} {
		if _, err := l.Try("command -v " + program); err != nil {
			t.Skip("needs " + program + "; see tools/debian/lab.list")
		}
	}
	demo, first, second := l.As(lab.DemoUser), l.On("r01n01"), l.On("r01n02")
	const logs = "cd /var/log/muster-nodes; "
	edit := func(script string) string { return "sed -i '" + script + "' /etc/muster/cluster.toml; " }
	// An address outside the cluster's network.
	l.Sh(t, "ip address add 192.0.2.7/32 dev lo")

	t.Run("a line is filed by its address, whatever name it claims", func(t *testing.T) {
		l.Sh(t, "logger -d -n "+lab.HeadAddress+" -P 515 not a node")
		first.Sh(t, send("r01n02 kernel: posing")+"; "+send("../escaped kernel: climbing")+"; "+send("kernel: ada0: last words"))
		l.Eventually(t, logs+"cat r01n01.log", " r01n01 kernel: ada0: last words")
		l.Sh(t, logs+"cat r01n01.log", "posing", "climbing")
		l.Is(t, logs+"ls; find /var/log -name 'escaped*'", "r01n01.log")
		l.Is(t, "ss -Hlnu sport = 515 | awk '{ print $4 }'", lab.HeadAddress+":515")
		demo.Fails(t, "cat /var/log/muster-nodes/r01n01.log", "Permission denied")
	})

	t.Run("qsub -m e arrives, as does mail to a user at a node", func(t *testing.T) {
		l.CheckJobMail(t, lab.DemoUser, "r01n01")
		second.Sh(t, "su demo -c 'echo text | mail -s \"to another node\" demo@r01n01.cluster.internal'")
		demo.Eventually(t, "cat /var/mail/demo", "Subject: to another node")
	})

	t.Run("qmaster's own mail arrives", func(t *testing.T) {
		job := demo.Sh(t, "qsub -terse -m a -j y -o /dev/null -b y sleep 600")
		demo.Eventually(t, "qstat -s r", "sleep")
		demo.Sh(t, "qdel "+job)
		demo.Eventually(t, "cat /var/mail/demo", "Job "+job+" (sleep) Killed")
	})

	t.Run("mail is refused from outside the cluster", func(t *testing.T) {
		l.Is(t, "ss -Hlnt sport = 26 | awk '{ print $4 }'", lab.HeadAddress+":26")
		l.Sh(t, `perl -MIO::Socket::INET -e 'print IO::Socket::INET->new(LocalAddr => "192.0.2.7", PeerAddr => "`+lab.HeadAddress+`:26")->getline'`, "554 ")
	})

	t.Run("Nagios's notification arrives", func(t *testing.T) {
		l.Sh(t, `echo "[0] SEND_CUSTOM_HOST_NOTIFICATION;r01n01;2;admin;trial" >/var/lib/nagios4/rw/nagios.cmd`)
		l.Eventually(t, "cat /var/mail/*", "Subject: lab: r01n01 is ")
	})

	t.Run("logrotate takes muster's file beside the packages'", func(t *testing.T) {
		l.Sh(t, "mkdir -p /var/lib/logrotate; truncate -s +11M /var/log/muster-nodes/r01n01.log")
		labtest.CheckHeadLogsAndMail(t, l.Try)
		first.Sh(t, send("kernel: after rotation"))
		l.Eventually(t, logs+"cat r01n01.log", "after rotation")
		l.Sh(t, logs+"grep -a 'last words' r01n01.log.1")
		l.Sh(t, "qacct -j mailed", "exit_status")
	})

	t.Run("discover reads dnsmasq's log over a rotation", func(t *testing.T) {
		l.Sh(t, `echo "$(date '+%b %e %T') dnsmasq-dhcp[7]: DHCPDISCOVER(eth0) 02:00:00:00:07:07" >>/var/log/muster-dnsmasq.log
logrotate -f /etc/logrotate.d/muster; ! grep 07:07 /var/log/muster-dnsmasq.log || exit; muster discover`, "02:00:00:00:07:07")
	})

	t.Run("an entry of the admin's is not doubled", func(t *testing.T) {
		l.Sh(t, `printf '/var/spool/gridengine/*/messages {\nsu sgeadmin sgeadmin\nmissingok\n}\n' >/etc/logrotate.d/gridengine; muster apply`)
		l.Is(t, "logrotate /etc/logrotate.conf", "")
	})

	t.Run("a renamed node gets a new file, and the old one expires", func(t *testing.T) {
		second.Sh(t, send("kernel: old name"))
		l.Eventually(t, logs+"cat r01n02.log", "old name")
		l.Sh(t, "muster node set r01n02 name=spare", "reload muster-syslog")
		// The node has the host key of its old name, and rsyslogd takes a moment to read the new one.
		enter := "machine enter %s sh -c %s\n"
		l.Outer().Eventually(t, fmt.Sprintf(enter+enter, lab.MachineID(lab.NodeMAC(2)), shellescape.Quote(send("kernel: new name")),
			"head", shellescape.Quote(logs+"cat spare.log")), " spare kernel: new name")
		const archive = "/var/log/nagios4/archives/nagios-01-01-20%s-00.log"
		old, recent := fmt.Sprintf(archive, "01"), fmt.Sprintf(archive, "02")
		l.Sh(t, logs+"touch -d '92 days ago' r01n02.log "+recent+"; touch -d '402 days ago' "+old+"; sed -n 's/^17 4 . . . root //p' /etc/cron.d/muster-logs | sh")
		l.Is(t, logs+"ls r01n02.log spare.log "+old+" "+recent+" 2>/dev/null | xargs", recent+" spare.log")
	})

	t.Run("jobs see the site's time zone", func(t *testing.T) {
		l.Fails(t, edit(`1i timezone = "Asia/Katmando"`)+"muster apply", `cluster.toml: timezone "Asia/Katmando" is not in the tz database`)
		l.Sh(t, edit("s/Katmando/Kathmandu/")+"muster apply; muster user push")
		demo.Sh(t, "timeout 200 qsub -sync y -j y -o zone -l h=r01n01 -b y date +%z; cat zone", "+0545")
		l.Sh(t, "muster doctor || true", "nodes are set to Asia/Kathmandu", "nodes' logs go to", "takes the nodes' mail", "keep the logs small")
	})

	t.Run("a missing daemon is a warning, unless the site asks for it", func(t *testing.T) {
		l.Sh(t, "mv /usr/sbin/rsyslogd /usr/sbin/exim4 /var; muster apply", "stop muster-syslog", "stop muster-mail")
		l.Sh(t, "muster doctor || true", "apt-get install rsyslog", "apt-get install exim4-daemon-light")
		l.Sh(t, "cd /usr/sbin; mv sendmail /var; cp /bin/true sendmail; muster doctor || true; mv /var/sendmail .", "a mail server that muster does not set up")
		l.Sh(t, `printf '[services]\nlogs = true\nmail = true\n' >>/etc/muster/cluster.toml`)
		l.Fails(t, "muster apply", "apt-get install rsyslog", "apt-get install exim4-daemon-light")
		l.Sh(t, "mv /var/rsyslogd /var/exim4 /usr/sbin; muster apply", "muster-syslog is not running: start", "muster-mail is not running: start")
	})

	t.Run("switching off leaves only the logs", func(t *testing.T) {
		l.Sh(t, edit(`s/^\(logs\|mail\) = true/\1 = false/; $a rotation = false`)+"muster apply")
		l.Is(t, `ss -Hlntu sport = 26 or sport = 515; grep muster /etc/muster-lab-enabled || true
find /etc /var/lib/muster/nodeconf -type f | grep -E 'muster-(syslog|mail|logs)|dma.conf|logrotate.d/muster' || true`+"; ls /var/log/muster-nodes/spare.log", "/var/log/muster-nodes/spare.log")
	})
}
