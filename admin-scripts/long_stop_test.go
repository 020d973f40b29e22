package adminscripts_test

import (
	"fmt"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"muster/internal/fanout/sshtest"
	"muster/lab/labtest"
)

// Root's shell is sh on the first node and tcsh on the second.
func TestLongStoppingUnderShAndTcsh(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	// tcsh would take l.On's first line for an assignment.
	t.Cleanup(func() { l.Sh(t, "ssh -n r01n02 pw usermod root -s /bin/sh") })
	l.Sh(t, `ssh -n r01n02 pw usermod root -s /bin/tcsh; onallnodes 'echo $SHELL ${0}'`, "r01n01: /bin/sh sh", "r01n02: /bin/tcsh tcsh")

	script := "cd $(mktemp -d)\n"
	for i, command := range sshtest.CommandsToStop {
		script += fmt.Sprintf("muster run --connect-timeout 240 -c %s @all >stopped.%d 2>&1 & runs=\"${runs-} $!\"\n", shellescape.Quote(command), i)
	}
	script += fmt.Sprintf(`muster run --connect-timeout 240 -c 'daemon -f -p /tmp/spared.pid sleep 901; sleep 302' @all >stopped.daemon 2>&1 & runs="$runs $!"
		muster run --connect-timeout 240 -c 'mkfifo /tmp/other.fifo; cat /tmp/other.fifo; rm /tmp/other.fifo' @all >other 2>&1 & other=$!
		await() { timeout 240 sh -c 'until [ "$(onallnodes "pgrep -xf sleep.302 || true" | wc -l)" -eq $0 ]; do sleep 1; done' $1; }
		status=0
		await %d || status=1
		kill -INT $runs; wait $runs || true
		await 0 || status=1
		onallnodes 'echo alive | timeout 60 tee /tmp/other.fifo >/dev/null; pkill -F /tmp/spared.pid && echo spared' || status=1
		wait $other || status=1
		cat other; grep -h ^muster: stopped.*; rm -r "$PWD"; exit $status`, 2*(len(sshtest.CommandsToStop)+1))
	out := l.Sh(t, script, "r01n01: spared", "r01n02: spared", "r01n01: alive", "r01n02: alive")
	if strings.Count(out+"\n", "muster: r01n[01-02] (2): interrupted\n") != len(sshtest.CommandsToStop)+1 {
		t.Errorf("not every run was stopped on both nodes:\n%s", out)
	}
}
