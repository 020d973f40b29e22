package drain_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

const (
	// disabled lists the hosts that have a disabled queue, by the scheduler's own word.
	disabled  = `qstat -f -qs d | sed -n 's/^\([a-z.]*@[a-z0-9]*\).*/\1/p' | sort | xargs`
	passwords = `cd /var/lib/muster/secrets/bmc; grep -r . --exclude=default | sort | xargs`
	swapNames = `sed -i 's/^r01n01,/x,/; s/^r01n02,/r01n01,/; s/^x,/r01n02,/' /etc/muster/nodes.csv`
	mac1      = "02:1a:b0:00:00:01"
)

func TestDrainsFollowTheMachine(t *testing.T) {
	l := labtest.New(t, 2, "[services]", "nfs = false", "gmetad = false", "nagios = false")
	demo := l.As(lab.DemoUser)
	l.Sh(t, "muster drain r01n01 -r 'bad DIMM'; echo own | muster power password r01n01")
	// isOnly checks that the first machine's drain, reason, history and password are under this name, and no other.
	isOnly := func(t *testing.T, name string) {
		t.Helper()
		l.Is(t, disabled, "all.q@"+name)
		l.Is(t, "muster status --json | grep -B4 'bad DIMM' | grep -o '\"name.*'", `"name": "`+name+`",`)
		l.Is(t, "muster health history | awk '/bad DIMM/ { print $3 }'", name)
		l.Is(t, passwords, name+":own")
		l.Is(t, "muster apply; qconf -srqsl | grep moving || :", "nothing to change")
	}
	step := labtest.Steps(t)

	step("it takes no job while it is removed and added again", func(t *testing.T) {
		l.Sh(t, "muster node remove r01n01")
		// With qmod broken, apply ends at the moment when the new queue is open and the execd is heard.
		l.Sh(t, `printf '#!/bin/sh\nexit 1\n' >/usr/local/bin/qmod; chmod +x /usr/local/bin/qmod`)
		l.Fails(t, "muster node add "+mac1+" --cores 2", "qmod")
		l.Sh(t, "muster run -c 'sh /etc/muster/execd restart' r01n01")
		l.Eventually(t, "muster nodes --state idle r01n01", "r01n01")
		demo.Sh(t, "qsub -N kept -l h=r01n01 -b y true; timeout 240 qsub -sync y -l h=r01n02 -b y true; qstat -s p", "kept")
		l.Fails(t, "muster resume r01n01", "run `muster apply`")
		l.Sh(t, "rm /usr/local/bin/qmod; muster apply", "keep r01n01 drained")
		isOnly(t, "r01n01")
		demo.Sh(t, "qstat -s p; qdel kept", "kept")
	})
	step("two nodes swap names", func(t *testing.T) {
		l.Sh(t, swapNames)
		l.Fails(t, "muster drain r01n01", "run `muster apply`")
		l.Sh(t, "muster apply --dry-run", "keep r01n02 drained")
		l.Is(t, disabled, "all.q@r01n01")
		l.Sh(t, "muster apply", "stop the execd that runs as r01n01")
		isOnly(t, "r01n02")
		l.Eventually(t, "qstat -f -qs u", "all.q@r01n01")
		l.Fails(t, "muster health history | grep swap")
	})
	step("a swap waits for a hung qmaster", func(t *testing.T) {
		before := l.Sh(t, "cat /var/lib/muster/dnsmasq/dhcp-hosts; pkill -STOP -x sge_qmaster; "+swapNames)
		l.Fails(t, "muster apply", "qmaster does not answer")
		l.Is(t, "cat /var/lib/muster/dnsmasq/dhcp-hosts; pkill -CONT -x sge_qmaster", before)
		l.Sh(t, "muster apply")
		isOnly(t, "r01n01")
	})
	step("a swap is killed", func(t *testing.T) {
		random := rand.New(rand.NewPCG(3, 4))
		for i := range 2 * labtest.Count(2, 25) {
			l.Sh(t, fmt.Sprintf("%s; timeout -s KILL %f muster apply || :; muster apply", swapNames, 0.01+1.5*random.Float64()))
			isOnly(t, []string{"r01n02", "r01n01"}[i%2])
		}
	})
	step("a rename, and another machine under the old name", func(t *testing.T) {
		l.Sh(t, "muster node set r01n01 name=spare; muster node add 02:00:00:00:00:2a --name r01n01")
		isOnly(t, "spare")
	})
	step("a board swap, then a rename while qmaster is down", func(t *testing.T) {
		l.Sh(t, "muster node set spare mac=02:00:00:00:00:2b", "note the new board of spare")
		isOnly(t, "spare")
		l.Sh(t, "systemctl stop gridengine-master; sed -i s/^spare,/bench,/ /etc/muster/nodes.csv; muster apply")
		isOnly(t, "bench")
	})
	step("a freed name passes nothing on, and the machine returns with all", func(t *testing.T) {
		l.Sh(t, "muster node remove bench; muster node add 02:00:00:00:00:2c --name bench")
		l.Is(t, disabled+"; muster health history bench --json; "+passwords, "[]\n02:00:00:00:00:2b:own")
		l.Sh(t, "muster node add 02:00:00:00:00:2b --name back")
		isOnly(t, "back")
	})
	step("what qmod decided holds too", func(t *testing.T) {
		l.Sh(t, `qconf -sq all.q | sed 's/^qname.*/qname hand.q/' >/run/queue; qconf -Aq /run/queue
qmod -e '*@back'; qmod -d hand.q@bench '*@r01n01'
sed -i 's/^back,/one,/; s/^bench,/two,/; s/^r01n01,/three,/' /etc/muster/nodes.csv; muster apply`)
		l.Is(t, disabled, "all.q@three hand.q@three hand.q@two")
		l.Is(t, "muster resume two three 2>/dev/null; "+disabled, "")
	})
}
