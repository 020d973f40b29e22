package adminscripts_test

import (
	"testing"

	"muster/lab/labtest"
)

func TestFreeBSDParallelShell(t *testing.T) {
	lab := labtest.FreeBSD(t)
	node := lab.Nodes[0]
	lab.Sh(t, "onallnodes -b uname -s", "(2)\n---------------\nFreeBSD")

	lab.Fails(t, "muster run -t 10 -c 'echo started; sleep 987; true' "+node, "started", node+": timed out")
	lab.On(node).Eventually(t, "pgrep -xf 'sleep 987' || echo ended", "ended")

	lab.Sh(t, `cd "$(mktemp -d)"; mkdir copied; echo old >copied/f; ln -s f copied/link
		muster copy copied /tmp @all
		echo new >copied/f; chmod 775 copied/f
		muster copy copied /tmp @all`)
	lab.On(node).Is(t, "cd /tmp/copied; ls -A; cat link; stat -f %Lp f; rm -r /tmp/copied", "f\nlink\nnew\n775")
}
