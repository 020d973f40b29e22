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

// mailToHead sends root a message as a node would. Both servers refuse a client that does not wait for each answer.
const mailToHead = `address=$(awk '/^SMARTHOST/ { print $2 }' /var/*/muster/nodeconf/common/muster/dma.conf)
export node=$(cat /etc/muster-mail.hosts /usr/local/etc/muster-mail.hosts 2>/dev/null | tail -n 1)
talk='for line in "HELO $node" "MAIL FROM:<root@$node>" "RCPT TO:<root@$node>" DATA "Subject: by way of port 26\r\n\r\n." QUIT; do
	read -r answer; echo "$answer" >&2; printf "$line\r\n"
done; read -r answer'
if [ "$(uname)" = FreeBSD ]; then
	dir=$(mktemp -d); mkfifo $dir/answers
	sh -c "$talk" <$dir/answers | nc "$address" 26 >$dir/answers; rm -r $dir
else
	bash -c "exec <>/dev/tcp/$address/26 >&0; $talk"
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
