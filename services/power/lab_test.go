package power_test

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

//go:embed testdata/redfish.sh
var redfishBMC []byte

// The first node has an IPMI BMC, the second a Redfish one, and the third an outlet.
func TestPowerInTheLab(t *testing.T) {
	if err := lab.CanWire(); err != nil {
		t.Skip(err)
	}
	l := labtest.Start(t, lab.Options{Nodes: 3, Wired: true, Settings: "[services]\nnfs = false\ngmetad = false\n"})
	wireRedfishAndOutlets(t, l)
	machines := ""
	for n := range l.Nodes {
		machines += fmt.Sprintf(" $(machine status %s)", lab.MachineID(lab.NodeMAC(n+1)))
	}
	switchesAre := func(t *testing.T, want string) { t.Helper(); l.Outer().Is(t, "echo"+machines, want) }

	t.Run("nothing is switched by mistake", func(t *testing.T) {
		l.Is(t, "muster power cycle 2>/dev/null || echo $?", "2")
		l.Fails(t, "muster power off --outlets @all", "r01n01: no outlet", "nothing was switched")
		l.Fails(t, "muster node set r01n03 outlet=pdu1:16", "there is no outlet pdu1:16")
		l.Sh(t, "muster node set --no-apply r01n03 outlet=pdu1:2")
		switchesAre(t, "on on on")
	})
	t.Run("identify light", func(t *testing.T) {
		l.Fails(t, "muster power identify r01n[01,03]", "r01n03: no bmc in nodes.csv, and an outlet cannot switch the identify light; nothing was changed")
		l.Fails(t, "cat "+bmcDir+"/identify", "No such file")
		l.Is(t, "muster power identify r01n01; cat "+bmcDir+"/identify", "r01n01: light on\n0 1") // no interval, and forced
		l.Is(t, "muster power identify --off r01n01; cat "+bmcDir+"/identify", "r01n01: light off\n0 0")
		l.Fails(t, "muster power identify r01n[01-02]", "r01n01: light on", "r01n02: the Redfish BMC did not switch the identify light: it has none")
	})
	t.Run("next boot", func(t *testing.T) { testNextBoot(t, l); switchesAre(t, "on on on") })
	t.Run("console", func(t *testing.T) {
		say := "echo marco-polo >>/run/lab/machines/" + lab.MachineID(lab.NodeMAC(1)) + "/console.log"
		l.Eventually(t, say+"; muster console --log r01n01", "marco-polo")
		attach := `(sleep 1; %s; sleep 1; printf '\005c.') | timeout 60 script -qec '%s' /dev/null`
		l.Eventually(t, fmt.Sprintf(attach, say, "muster console r01n01"), "marco-polo")
		const list = "console -n -C /var/lib/muster.private/console/console.cf -u; console -n -C /dev/null -M 127.0.0.1 -p 3109 -u; console -n -C /dev/null -M 127.0.0.1 -p 3109 -E -u"
		l.Sh(t, "set +e; "+list+"; :", "r01n01")
		if out := l.As(lab.DemoUser).Sh(t, "set +e; "+list+"; :", "encryption required"); strings.Contains(out, "r01n01") {
			t.Errorf("a user reached conserver:\n%s", out)
		}
		l.Fails(t, "muster console r01n03", "neither a console nor an IPMI bmc")
		// The second machine's serial port stands in for a terminal server.
		l.Sh(t, "muster node set --no-apply r01n02 console=10.5.249.2:7000; muster node set r01n03 console=/dev/unplugged", "restart conserver")
		l.Eventually(t, "echo ahoy >>/run/lab/machines/"+lab.MachineID(lab.NodeMAC(2))+"/console.log; muster console --log r01n02", "ahoy")
	})
	t.Run("passwords stay hidden", func(t *testing.T) {
		l.Sh(t, "ps axww >/run/processes; grep -q 'ipmitool.*sol activate' /run/processes")
		l.Is(t, "grep -rlFf /run/lab/bmc-password /run/processes /etc/muster /etc/conserver /var/log || :", "")
		l.As(lab.DemoUser).Fails(t, "cat /var/lib/muster.private/console/passwords/default", "Permission denied")
		l.Sh(t, "echo wrong | muster power password --no-apply r01n[01-02]")
		l.Fails(t, "muster power status", "r01n01: no IPMI session", "r01n02: the Redfish BMC gives no state", "r01n03: on")
		l.Sh(t, "muster power password --no-apply r01n01 </run/lab/bmc-password; cut -d: -f2 /run/lab/redfish-login | muster power password --no-apply r01n02")
	})
	t.Run("a node with a job is refused", func(t *testing.T) {
		l.As(lab.DemoUser).Sh(t, "qsub -N keeper -l h=r01n01 -b y sleep 3600")
		l.Eventually(t, "qstat -u '*' -s r | grep ' r '", "keeper")
		l.Fails(t, "muster power off @all", "jobs are running on r01n01", "--force")
		l.Fails(t, "muster outage start", "jobs are running on r01n01")
		switchesAre(t, "on on on")
		l.Is(t, "muster nodes --state drained", "")
		l.Sh(t, "muster power off r01n03", "r01n03: off")
		switchesAre(t, "on on off")
		l.Sh(t, "muster power off --force @all", "r01n[01-03]: off")
		switchesAre(t, "off off off")
		l.Is(t, "qdel -f -u demo >/dev/null; muster power status", "r01n01: off\nr01n02: off\nr01n03: off")
		l.Sh(t, "muster rack show 1 | grep r01n02", " off ")
	})
	t.Run("one boot in three hangs", func(t *testing.T) {
		hang(t, l, "r01n02", "loader")
		l.Sh(t, "muster power on --wait --timeout 10s --retries 9 @all", "hung for 10s after", "r01n[01-03]: up")
		l.Is(t, "muster nodes --state unreachable,execd-down,drained", "")
	})
	t.Run("each failure is named with its stage", func(t *testing.T) {
		hang(t, l, "r01n01", "power")
		hang(t, l, "r01n02", "ssh")
		hang(t, l, "r01n03", "dhcp")
		l.Fails(t, "muster power cycle --wait --timeout 15s --retries 0 @all",
			"r01n01: reached power in boot 1 of 1", "r01n02: reached ssh in boot 1 of 1", "r01n03: reached dhcp in boot 1 of 1")
		l.Sh(t, "rm "+bmcDir+"/boot; muster power cycle --wait --pxe r01n01; muster power cycle --wait r01n03; muster power off r01n02")
		l.Is(t, "cat "+bmcDir+"/boot", "pxe")
	})
	t.Run("outage", func(t *testing.T) {
		l.Sh(t, "qmod -d '*@r01n03'")
		l.As(lab.DemoUser).Sh(t, "qsub -h -N survivor -o survivor.out -b y hostname")
		out := l.Sh(t, "muster outage start", "r01n[01-03]: off")
		if nagios, nodes, qmaster := strings.Index(out, "nagios"), strings.Index(out, "shutting"), strings.Index(out, "gridengine"); nagios < 0 || nagios > nodes || nodes > qmaster {
			t.Errorf("out of order:\n%s", out)
		}
		switchesAre(t, "off off off")
		l.Eventually(t, "muster console --log r01n01", "r01n01 is shutting down")
		l.Fails(t, "pgrep -x sge_qmaster")
		l.Is(t, "muster nodes --fold --state off", "r01n[01-03]")
		l.Sh(t, "muster outage end", "r01n[01,03]: up")
		switchesAre(t, "on off on")
		l.Is(t, "cat /var/lib/muster/off/addresses", "10.5.1.2")
		l.Is(t, "muster nodes --state drained", "r01n03")
		l.As(lab.DemoUser).Sh(t, "qrls survivor")
		l.As(lab.DemoUser).Eventually(t, "cat survivor.out", "r01n01")
	})
}

// bmcDir is where the first node's BMC notes its orders.
var bmcDir = "/run/lab/machines/" + lab.MachineID(lab.NodeMAC(1)) + "/bmc"

func testNextBoot(t *testing.T, l *labtest.Lab) {
	l.Fails(t, "muster power pxe r01n[01,03]", "r01n03: no bmc in nodes.csv, and an outlet cannot set the next boot; nothing was changed")
	l.Fails(t, "muster power cycle --pxe r01n[01,03]", "r01n03: no bmc", "nothing was switched")
	l.Fails(t, "cat "+bmcDir+"/boot", "No such file")
	// The second node's BMC takes no PATCH, so its node must be left running.
	l.Fails(t, "muster power cycle --pxe r01n02", "r01n02: the Redfish BMC did not set the next boot")

	// ipmi_sim keeps only the device, so the mode is taken from ipmitool's log of the bytes that the BMC accepted.
	l.Sh(t, `mkdir /run/verbose; printf '#!/bin/sh\nexec /usr/bin/ipmitool -vv "$@" 2>>/run/verbose/log\n' >/run/verbose/ipmitool; chmod +x /run/verbose/ipmitool`)
	for flags, sent := range map[string]string{"": "a004000000", "--firmware uefi": "a004000000", "--firmware bios": "8004000000"} {
		l.Sh(t, "rm -f /run/verbose/log "+bmcDir+"/boot; PATH=/run/verbose:$PATH muster power pxe r01n01 "+flags, "r01n01: boots from the network next")
		l.Is(t, "cat "+bmcDir+"/boot; sed -n 's/^Chassis Set Boot Parameter 5 to //p' /run/verbose/log", "pxe\n"+sent)
	}
}

func hang(t *testing.T, l *labtest.Lab, node, stage string) {
	t.Helper()
	if err := l.Hang(t.Context(), node, stage); err != nil {
		t.Fatal(err)
	}
}

func wireRedfishAndOutlets(t *testing.T, l *labtest.Lab) {
	t.Helper()
	if err := l.Wire(t.Context(), true, "r01n[02-03]"); err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string][]byte{"redfish.sh": redfishBMC, "redfish-login": []byte(`admin:%s"\n#` + "\n")} {
		if err := os.WriteFile(filepath.Join(l.Dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	l.Outer().Sh(t, "serve 10.5.247.1 80 'sh /run/lab/redfish.sh "+lab.MachineID(lab.NodeMAC(2))+"'")
	l.Sh(t, `cut -d: -f2 /run/lab/redfish-login | muster power password --no-apply r01n02
		muster node set --no-apply r01n02 bmc=http://10.5.247.1/redfish/v1/Systems/1`)
	// Nodes need an image only to have a loader to fetch.
	l.Sh(t, `boot=/var/lib/muster/images/tiny/root/boot; mkdir -p $boot/kernel; echo loader >$boot/pxeboot; : >$boot/kernel/kernel
		muster image use tiny @all`)
}
