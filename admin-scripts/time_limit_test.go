package adminscripts_test

import (
	"strings"
	"testing"

	"muster/lab/labtest"
)

func TestTimeLimitEndsOnlyItsCommand(t *testing.T) { testTimeLimit(t, labtest.New(t, 1)) }

func TestFreeBSDTimeLimitEndsOnlyItsCommand(t *testing.T) { testTimeLimit(t, labtest.FreeBSD(t)) }

func testTimeLimit(t *testing.T, lab *labtest.Lab) {
	name := lab.Nodes[0]
	node := lab.On(name)
	// The oldest of each name is the daemon itself.
	const daemons = "for name in sshd sge_execd gmond; do pgrep -aox $name; done | cut -d' ' -f1"
	before := node.Sh(t, daemons)
	if len(strings.Fields(before)) != 3 {
		t.Fatalf("the node's daemons are %q", before)
	}
	node.Sh(t, "test ! -e /etc/ssh/sshrc")
	t.Cleanup(func() { node.Sh(t, "rm -f /etc/ssh/sshrc /tmp/stop-test.*") })
	node.Sh(t, "echo 'sleep 2' >/etc/ssh/sshrc")

	// The runs are concurrent. The first's limit falls during its login, the second's shell has exited by its limit,
	// and the third's background job has a process group of its own. The fourth must outlive them.
	lab.Sh(t, `run() { muster run "$@" `+name+` || :; }
		run -t 1 -c 'touch /tmp/stop-test.late' & first=$!
		run -t 8 -c 'echo second; sleep 601 &' & second=$!
		run -t 8 -c 'echo third; exec /bin/csh -fc "sleep 602 & sleep 603"' & third=$!
		run -t 60 -c 'exec sh -c "until [ -e /tmp/stop-test.done ]; do sleep 0.5; done; echo survived"' &
		wait $first $second $third
		run -c 'touch /tmp/stop-test.done'
		wait`, "still running after 1s\n", ": second", ": third", "still running after 8s\n", ": survived")

	node.Is(t, "rm /etc/ssh/sshrc; ls /tmp/stop-test.*; pgrep -lfx 'sleep 60[123]' || :", "/tmp/stop-test.done")
	node.Is(t, daemons, before)
}
