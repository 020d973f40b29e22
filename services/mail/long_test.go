package mail_test

import (
	"net"
	"net/textproto"
	"strings"
	"testing"
	"time"

	"muster/lab"
	"muster/lab/labtest"
)

// takeMail is a smart host. It gives each message, after the commands that came before it.
func takeMail(listener net.Listener, messages chan<- string) {
	for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
		client, message := textproto.NewConn(connection), ""
		_ = client.PrintfLine("220 smart host")
		for line, err := client.ReadLine(); err == nil && line != "QUIT"; line, err = client.ReadLine() {
			if message += line + "\n"; line == "DATA" {
				_ = client.PrintfLine("354 go on")
				text, _ := client.ReadDotBytes()
				messages <- message + string(text)
			}
			_ = client.PrintfLine("250 ok")
		}
		_ = client.PrintfLine("221 bye")
		_ = client.Close()
	}
}

func TestLongMailFromAFreeBSDHead(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	const notify = `echo "[0] SEND_CUSTOM_HOST_NOTIFICATION;r01n01;2;admin;trial" >/var/spool/nagios/rw/nagios.cmd`

	t.Run("Nagios's notification reaches root", func(t *testing.T) {
		size := l.Sh(t, "cat /var/mail/root 2>/dev/null | wc -c; "+notify)
		l.Eventually(t, "tail -c +$(("+size+" + 1)) /var/mail/root", "Subject: lab: r01n01 is UP")
	})

	messages := make(chan string, 100)
	go takeMail(l.Listen(t, lab.OuterAddress+":25"), messages)
	arrives := func(t *testing.T, subject string, wants ...string) {
		t.Helper()
		for limit := time.After(labtest.WaitLimit); ; {
			select {
			case <-limit:
				t.Fatalf("no mail with %q\n%s", subject, l.Sh(t, "tail /var/log/maillog"))
			case message := <-messages:
				if !strings.Contains(message, subject) {
					continue
				}
				for _, want := range wants {
					if !strings.Contains(message, want) {
						t.Errorf("no %q in\n%s", want, message)
					}
				}
				return
			}
		}
	}
	l.Sh(t, "cd /etc; cp -p dma/dma.conf dma/dma.conf.kept; cp -p mail/aliases mail/aliases.kept")
	t.Cleanup(func() { l.Sh(t, "cd /etc; mv dma/dma.conf.kept dma/dma.conf; mv mail/aliases.kept mail/aliases") })
	l.Sh(t, "echo SMARTHOST "+lab.OuterAddress+" >>/etc/dma/dma.conf; echo 'root: admins@example.org' >>/etc/aliases")

	t.Run("an alias takes it outside", func(t *testing.T) {
		l.Sh(t, notify)
		arrives(t, "Subject: lab: r01n01 is UP", "RCPT TO:<admins@example.org>", "MAIL FROM:<nagios@head")
	})
	t.Run("a job's mail goes from its node to an outside address", func(t *testing.T) {
		job := l.As(lab.DemoUser).Sh(t, "qsub -terse -m e -M ada@example.org -N mailed -j y -o /dev/null -b y true")
		arrives(t, "Job "+job+" (mailed) Complete", "RCPT TO:<ada@example.org>", "MAIL FROM:<sgeadmin@head", "Received: from r01n0")
	})
}
