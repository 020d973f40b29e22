package nodestate_test

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

const (
	fetch     = "curl -sS --noproxy '*' http://127.0.0.1:8080"
	nagiosLog = "/var/log/nagios4/nagios.log"
	// hostMails has every host checked first. A dead host's ping outlasts these short intervals, and Nagios 4.4
	// puts a check off for five minutes if it comes due while another of that host runs.
	hostMails = `for host in rack_1 rack_2 $(muster nodes); do echo "[0] SCHEDULE_FORCED_HOST_CHECK;$host;$(date +%s)"; done >/var/lib/nagios4/rw/nagios.cmd
sleep 6; grep -a 'HOST NOTIFICATION' ` + nagiosLog
	// quickChecks has execds report and Nagios check every few seconds.
	quickChecks = `cd "$(mktemp -d)"; qconf -sconf | sed '1d; s/^load_report_time.*/load_report_time 00:00:01/; s/^max_unheard.*/max_unheard 00:00:10/' >global; qconf -Mconf global
sed -i 's/^\[nagios\]/&\ncheck_seconds = 3/' /etc/muster/cluster.toml; muster apply
muster run -c 'sh /etc/muster/execd restart' @all`
)

func TestOffOnPurposeInTheLab(t *testing.T) {
	if err := lab.CanWire(); err != nil {
		t.Skip(err)
	}
	l := labtest.Start(t, lab.Options{Nodes: 6, Wired: true, Settings: "[health]\nfull_percent = 90\n[services]\nnfs = false\ngmetad = false\n"})
	button := func(t *testing.T, position string, node int) {
		l.Outer().Sh(t, "machine "+position+" "+lab.MachineID(lab.NodeMAC(node)))
	}
	// The sixth node is a whole rack.
	l.Sh(t, "muster node set r01n06 rack=2\n"+quickChecks)
	l.Eventually(t, "muster health survey", "6 of 6 nodes are sound")
	l.Sh(t, "nagios-checks; : >"+nagiosLog) // Nagios saw the nodes boot
	l.Sh(t, "setsid muster web --interval 1s </dev/null >/run/web.log 2>&1 &")
	l.Sh(t, "umask 077; SUDO_USER=ada muster power off r01n[01,06] --reason 'new fans'; muster drain r01n03")

	t.Run("doctor finds no fault", func(t *testing.T) {
		l.Is(t, "muster doctor | awk '$2 ~ /^(ssh|qmaster)$/ { print $1 }' | xargs", "ok ok")
	})

	button(t, "off", 2)
	l.On("r01n04").Sh(t, "mount -t tmpfs -o size=1m tmpfs /tmp; head -c 1000k /dev/zero >/tmp/filler")
	l.As(lab.DemoUser).Sh(t, "qsub -l h=r01n05 -o /dev/null -j y -b y sleep 3600")

	t.Run("every view agrees", func(t *testing.T) { viewsAgree(t, l) })

	t.Run("only the dead node raises an alarm", func(t *testing.T) {
		l.Eventually(t, hostMails, "r01n02;DOWN")
		l.Eventually(t, "muster health survey; muster health history r01n02", "stopped answering")
		l.Is(t, "muster health history --json r01n[01,06]", "[]")
		// Two hosts with four services each, and the rack.
		l.Eventually(t, "echo [$(grep -c '^.plugin_output=.*OK - off on purpose' /var/lib/nagios4/status.dat)]", "[11]")
		l.Is(t, "grep -aE 'NOTIFICATION: .*;(r01n0[16]|rack_.);|ALERT: (r01n0[16]|rack_.);.*(DOWN|UNREACHABLE|CRITICAL|WARNING);HARD' "+nagiosLog+" || :", "")
		if problems := l.Sh(t, fetch+"/api/problems", "r01n02"); strings.Contains(problems, `"r01n01"`) || strings.Contains(problems, "rack_2") {
			t.Errorf("a node that is off is a problem: %s", problems)
		}
		l.Sh(t, "muster doctor || :", "execd-down: r01n02\n")
	})

	t.Run("the mark follows the machine", func(t *testing.T) {
		l.Sh(t, "muster node set r01n06 name=spare; muster node set spare ip=10.5.2.6")
		l.Is(t, "muster nodes --state off | sort | xargs", "r01n01 spare")
		l.Is(t, "sort /var/lib/muster/off/addresses | xargs", "10.5.1.1 10.5.2.6")
	})

	t.Run("a node that was started by its button and then dies raises an alarm", func(t *testing.T) {
		// Only Nagios is watching.
		l.Sh(t, "kill $(ss -Hltnp 'sport = 8080' | sed 's/.*pid=//; s/,.*//')")
		button(t, "on", 1)
		l.Eventually(t, "echo [$(cat /var/lib/muster/off/addresses)]", "[10.5.2.6]")
		button(t, "off", 1)
		l.Is(t, "muster nodes --fold --state down", "r01n[01-02]")
		l.Eventually(t, hostMails, "r01n01;DOWN")
	})

	t.Run("a node that does not come up after power on raises an alarm", func(t *testing.T) {
		if err := l.Hang(t.Context(), "spare", "power"); err != nil {
			t.Fatal(err)
		}
		l.Is(t, "muster power on spare; muster nodes --state off", "spare: on")
		l.Eventually(t, hostMails, "rack_2;DOWN")
	})

	t.Run("damaged marks are named, hide nothing and stop no power cut", func(t *testing.T) {
		l.Sh(t, "muster power off spare; flock /var/lib/muster/off sh -c 'echo nonsense >/var/lib/muster/off/off.json'")
		l.Fails(t, "muster status", "off/off.json", "unreachable")
		l.Fails(t, "muster power off r01n03", "it is off, but will be taken for dead")
		l.Is(t, "muster power status r01n03; ls /var/lib/muster/off", "r01n03: off\noff.json")
		l.Is(t, "rm /var/lib/muster/off/off.json; muster power recheck", "no node is off on purpose")
	})
}

func viewsAgree(t *testing.T, l *labtest.Lab) {
	want := map[string]string{"r01n01": "off", "r01n02": "unreachable", "r01n03": "drained", "r01n04": "alarm", "r01n05": "busy", "r01n06": "off"}
	l.Eventually(t, fetch+"/api/nodes/r01n04", `"summary":"alarm"`)
	l.Eventually(t, fetch+"/api/nodes/r01n05", `"summary":"busy"`)
	l.Eventually(t, fetch+"/api/nodes/r01n02", `"summary":"unreachable"`)
	user := l.As(lab.DemoUser)
	for _, view := range []struct {
		shell  labtest.Shell
		script string
		// The `state` of the node that is off, and of the dead one, is as release 0.1 gave it.
		state string
	}{
		{l.Shell, "muster status --json", ""},
		{user, "muster status --json", ""},
		{l.Shell, "muster rack show --json", "off"},
		{l.Shell, fetch + "/api/nodes", "unreachable"},
	} {
		var nodes []struct{ Name, Summary, State string }
		if out := view.shell.Sh(t, view.script); json.Unmarshal([]byte(out), &nodes) != nil {
			t.Fatalf("$ %s\n%s", view.script, out)
		}
		got := map[string]string{}
		for _, node := range nodes {
			got[node.Name] = node.Summary
			if (node.Name == "r01n01" || node.Name == "r01n02") && node.State != view.state {
				t.Errorf("%s: the state of %s is %q, want %q", view.script, node.Name, node.State, view.state)
			}
		}
		if !maps.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", view.script, got, want)
		}
	}
	for state, nodes := range map[string]string{
		"off": "r01n01 r01n06", "down": "r01n02", "unreachable": "r01n01 r01n02 r01n06", "drained": "r01n03", "alarm": "r01n04", "busy": "r01n05",
	} {
		user.Is(t, "muster nodes --state "+state+" | xargs", nodes)
		l.Is(t, fetch+"/api/nodes?state="+state+` | grep -o 'r01n0.' | xargs`, nodes)
	}
	for node, word := range want {
		l.Sh(t, fetch+"/", `title="`+node+": "+word)
	}
	l.Sh(t, "muster status | tr -s ' '", "off off 0", "switched off by ada: new fans", "1 unreachable execd-down", "reachable: 3, off: 2;")
	l.Sh(t, "muster rack show | tr -s ' '", "10.5.1.1 off |", "10.5.1.2 off, unplanned |", "10.5.1.5 busy 1/2 |")
	l.Sh(t, fetch+"/nodes/r01n01", "switched off by ada: new fans")
	l.Sh(t, fetch+"/metrics", `node_off{node="r01n01"} 1`, `node_off{node="r01n02"} 0`, `node_up{node="r01n01"} 0`, `nodes{state="unreachable"} 3`)
	l.Sh(t, "muster health survey", "Faulty: r01n04", "Off on purpose: r01n[01,06]")
}
