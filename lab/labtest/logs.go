package labtest

import (
	"strings"
	"testing"
	"time"
)

// rotateHeadLogs grows qmaster's log past its limit, and runs the system's rotator on all of its configuration, as cron would.
const rotateHeadLogs = `cd /var/spool/gridengine/qmaster; rm -f messages.[01].gz
echo before rotation >>messages; dd if=/dev/zero bs=1048576 count=11 2>/dev/null >>messages
if [ "$(uname)" = FreeBSD ]; then newsyslog; else logrotate /etc/logrotate.conf; fi
gzip -dc messages.[01].gz | grep -a 'before rotation'`

// mailToHead sends root a message as a node would.
const mailToHead = `name=$(hostname -s); [ "$(uname)" = FreeBSD ] && conf=/usr/local/etc || conf=/etc
address=$(awk '/^SMARTHOST/ { print $2 }' /var/*/muster/nodeconf/common/muster/dma.conf)
say() { printf '%s\r\n' "HELO $name" "MAIL FROM:<root@$name>" "RCPT TO:<root@$(tail -n 1 $conf/muster-mail.hosts)>" DATA 'Subject: by way of port 26' '' . QUIT; }
if [ "$(uname)" = FreeBSD ]; then say | nc "$address" 26; else
	say | bash -c 'exec 3<>/dev/tcp/$0/26; while read -r line; do [ "$text" ] || read -r <&3; echo "$line" >&3
		case $line in DATA*) read -r <&3; text=1 ;; .*) text= ;; esac; done; cat <&3' "$address"
fi`

// CheckHeadLogsAndMail tries rotation and mail on a head of either system. run runs a script there as root. It needs no running node.
func CheckHeadLogsAndMail(t *testing.T, run func(script string) (string, error)) {
	t.Helper()
	if out, err := run("set -e\n" + rotateHeadLogs); err != nil || strings.TrimSpace(out) != "before rotation" {
		t.Errorf("rotating the head's logs: %v\n%s", err, out)
	}
	said, err := run(mailToHead)
	for deadline := time.Now().Add(WaitLimit); err == nil; time.Sleep(time.Second) {
		if _, err = run("grep -r 'Subject: by way of port 26' /var/mail"); err == nil {
			return
		} else if time.Now().Before(deadline) {
			err = nil
		}
	}
	t.Errorf("root got no mail: %v\n%s", err, said)
}

// CheckJobMail runs a job on a node with qsub -m e, and waits for the mail in its owner's mailbox on the head.
func (l *Lab) CheckJobMail(t *testing.T, user, node string) {
	t.Helper()
	job := l.As(user).Sh(t, "qsub -terse -m e -N mailed -j y -o /dev/null -l h="+node+" -b y true")
	l.As(user).Eventually(t, "cat /var/mail/"+user, "Job "+job+" (mailed) Complete")
}

// CheckNodeLog has a FreeBSD node log a line, and finds it and the kernel's boot messages on the head.
func (l *Lab) CheckNodeLog(t *testing.T, node string) {
	t.Helper()
	line := "a line of " + time.Now().Format(time.StampNano)
	l.On(node).Sh(t, "logger -t trial '"+line+"'")
	l.Eventually(t, "grep trial /var/log/muster-nodes/"+node+".log", line)
	l.Sh(t, "grep 'kernel: FreeBSD' /var/log/muster-nodes/"+node+".log")
}
