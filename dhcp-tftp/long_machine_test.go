package dhcptftp_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"muster/lab"
	"muster/lab/labtest"
	"muster/racks"
)

// newcomer is a UEFI machine that the head has never seen, behind a filter on its switch port.
type newcomer struct {
	*labtest.Lab
	name, id string
	mac      racks.MAC
	read     int // how much of its console has been awaited
}

// unpack gives the lab a machine that is off, until the test ends.
func unpack(t *testing.T, l *labtest.Lab, name string) *newcomer {
	t.Helper()
	mac := lab.NodeMAC(2000 + rand.N(60000)) // dnsmasq's log remembers those of earlier runs
	n := &newcomer{Lab: l, name: name, id: lab.MachineID(mac), mac: mac}
	l.SetMachine(t, mac, "firmware", "uefi")
	l.SetMachine(t, mac, "memory", "512")
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the console of %s ends:\n%s", name, lastLines(n.console(), 60))
		}
		// Its BMC's processes are those that work in its directory.
		l.Outer().Sh(t, fmt.Sprintf(`dir=/run/lab/machines/%s; machine off %[1]s; nft delete table bridge m%[1]s
			for process in /proc/[0-9]*; do [ "$(readlink $process/cwd)" != $dir ] || kill -KILL ${process#/proc/} || :; done; rm -r $dir`, n.id))
		l.Sh(t, fmt.Sprintf("rm -f /var/log/consoles/%s.log /var/log/muster-nodes/%[1]s.log", name))
	})
	l.Outer().Sh(t, fmt.Sprintf(`mkdir /run/lab/machines/%s; cd /run/lab/machines/%[1]s; echo %[2]s >mac; echo qemu >kind
		nft 'add table bridge m%[1]s; add chain bridge m%[1]s port { type filter hook forward priority 0; }'`, n.id, mac))
	return n
}

func lastLines(text string, count int) string {
	lines := strings.Split(strings.ReplaceAll(text, "\x1b", "^["), "\n")
	return strings.Join(lines[max(len(lines)-count, 0):], "\n")
}

// drop has the switch drop only what matches one of nft's expressions. In those, FROM and TO stand for the machine's port.
func (n *newcomer) drop(t *testing.T, expressions ...string) {
	t.Helper()
	port := strings.NewReplacer("FROM", "iifname m"+n.id, "TO", "oifname m"+n.id)
	rules := "flush chain bridge m" + n.id + " port"
	for _, expression := range expressions {
		rules += "; add rule bridge m" + n.id + " port " + port.Replace(expression) + " counter drop"
	}
	n.Outer().Sh(t, "nft '"+rules+"'")
}

// awaitRetry waits until the filter has dropped a packet and its repeat.
func (n *newcomer) awaitRetry(t *testing.T) {
	t.Helper()
	n.Outer().Eventually(t, "nft list table bridge m"+n.id+" | grep -E 'packets ([2-9]|[1-9][0-9])'", "packets")
}

// resetBehind starts a boot with a new filter.
func (n *newcomer) resetBehind(t *testing.T, expressions ...string) {
	t.Helper()
	n.Outer().Sh(t, "machine off "+n.id)
	n.read = len(n.console())
	n.drop(t, expressions...)
	n.Outer().Sh(t, "machine on "+n.id)
}

// paused keeps the machine where it is during work, however long that takes.
func (n *newcomer) paused(t *testing.T, work func()) {
	t.Helper()
	pid := "$(cat /run/lab/machines/" + n.id + "/pid)"
	n.Outer().Sh(t, "kill -STOP "+pid)
	defer n.Outer().Sh(t, "kill -CONT "+pid)
	work()
}

func (n *newcomer) console() string {
	log, _ := os.ReadFile(filepath.Join(n.Dir, "machines", n.id, "console.log"))
	return string(log)
}

// await waits for the console to show the text next, and gives what it showed on the way.
func (n *newcomer) await(t *testing.T, text string) string {
	t.Helper()
	for deadline := time.Now().Add(bootLimit); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		if before, _, found := strings.Cut(n.console()[n.read:], text); found {
			n.read += len(before) + len(text)
			t.Logf("%s %s", time.Now().Format(time.TimeOnly), text)
			return before
		}
	}
	t.Fatalf("the console of %s has not shown %q", n.name, text)
	return ""
}

// doctorSays waits for doctor to say the first text, and then wants the others too.
func (n *newcomer) doctorSays(t *testing.T, texts ...string) {
	t.Helper()
	said := ""
	for deadline := time.Now().Add(labtest.WaitLimit); time.Now().Before(deadline); time.Sleep(3 * time.Second) {
		if said, _ = n.Try("muster doctor " + n.name); strings.Contains(said, texts[0]) {
			break
		}
	}
	t.Log(said)
	if missing := labtest.Missing(said, texts...); len(missing) > 0 {
		t.Errorf("doctor did not say %q", missing)
	}
}

func (n *newcomer) awaitReady(t *testing.T) {
	t.Helper()
	n.await(t, "login:")
	n.Eventually(t, "muster doctor "+n.name+" || { sleep 3; false; }", "reached execd")
}
