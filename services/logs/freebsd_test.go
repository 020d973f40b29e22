package logs_test

import (
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

func TestFreeBSDLogsMailAndTimeZone(t *testing.T) {
	l := labtest.FreeBSD(t)
	name := l.Nodes[len(l.Nodes)-1]
	node := l.On(name)

	t.Run("the head has the node's log", func(t *testing.T) { l.CheckNodeLog(t, name) })

	t.Run("a job sees the time zone, and its mail arrives", func(t *testing.T) {
		const push = " /etc/muster/cluster.toml; muster apply; muster user push "
		t.Cleanup(func() { l.Sh(t, "sed -i /^timezone/d"+push+name) })
		l.Sh(t, `sed -i '1i timezone = "Asia/Kathmandu"'`+push+name)
		demo := l.As(lab.DemoUser)
		job := demo.Sh(t, "rm -f zone; qsub -terse -m e -j y -o zone -l h="+name+" -b y date +%z")
		demo.Eventually(t, "cat /var/mail/demo", "Job "+job+" (date) Complete")
		demo.Is(t, "cat zone", "+0545")
	})

	t.Run("periodic mails nobody", func(t *testing.T) {
		node.Is(t, "set +e; . /etc/defaults/periodic.conf; source_periodic_confs; echo $daily_output $daily_status_security_inline", "/var/log/daily.log YES")
	})

	t.Run("newsyslog rotates execd's log", func(t *testing.T) {
		node.Is(t, `cd /var/spool/gridengine/execd/`+name+`*; echo before >>messages; truncate -s +1100k messages; newsyslog
gzip -dc messages.0.gz | grep -ac before; stat -f '%Su %z' messages`, "1\nsgeadmin 0")
	})

	t.Run("a line from just before a power cut survives", func(t *testing.T) {
		node.Sh(t, "logger -p daemon.crit last words")
		l.PowerCycle(t, len(l.Nodes))
		l.Sh(t, "sed -n '/last words/,$p' /var/log/muster-nodes/"+name+".log", "last words", "kernel: FreeBSD")
	})
}
