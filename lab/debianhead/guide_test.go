package debianhead

import (
	"strings"
	"testing"
	"unicode"

	"muster/lab"
	"muster/lab/labtest"
	"muster/netboot-image/imagetest"
)

const (
	// allAnswer asks each daemon once, without muster.
	allAnswer = `for port in t:53 u:53 u:67 u:69 u:123 u:8649 t:8649 t:8651 t:9101 t:9102 t:9103 t:26 u:515; do
	ss -Hln -${port%:*} sport = :${port#*:} | grep -q . || { echo "nothing listens on $port"; exit 1; }
done
ss -Hlx | grep nagios.qh; rpcinfo -T tcp 10.5.0.1 nfs 3; munge -n; qconf -sm; echo version | bconsole | grep muster-dir
`
	// managed sets $units to those that have muster's drop-in.
	managed = `units=$(cd /etc/systemd/system; ls */muster.conf | sed 's,\.d/.*,,')
`
	invocations = managed + "systemctl show --property Id,InvocationID $units"
	installStep = "2. Install the packages"
	firstJob    = "5. Run a job"
)

func TestDebianHeadGuide(t *testing.T) {
	t.Parallel()
	guide := labtest.ReadGuide(t, "../../docs/debian-head.md")
	h := startHead(t, "bookworm", packagesOf(guide.Blocks(t, installStep)))
	must(t, imagetest.WriteSets(h.path("/root/sets")))
	guide.Substitute(t, "--release 15.1", "--sets sets", "the head has no route to FreeBSD's mirrors, and a namespace node runs no image")
	guide.Substitute(t, "muster power password", "echo secret | muster power password", "nobody is at the terminal")

	for _, heading := range guide.Headings() {
		if !unicode.IsDigit(rune(heading[0])) {
			continue // TestLongDebianHeads follows the other ways
		}
		followed := t.Run(heading, func(t *testing.T) {
			switch heading {
			case "3. Create the site":
				h.Sh(t, strings.Join(guide.Blocks(t, heading), "")+allAnswer)
				h.Sh(t, "muster apply", "nothing to change")
			case firstJob:
				must(t, h.Plug(t.Context(), lab.NodeMAC(1)))
				h.awaitNode(t)
				guide.Follow(t, h.Shell, heading, "exited with exit code 0", "r01n01")
			default:
				guide.Follow(t, h.Shell, heading)
			}
		})
		if !followed {
			return
		}
	}
	t.Run("doctor is clean", h.checkDoctor)
	t.Run("the head keeps its own DNS, and serves the nodes'", h.checkDNS)
	t.Run("logs rotate, and the nodes' mail arrives", func(t *testing.T) { labtest.CheckHeadLogsAndMail(t, h.Try) })
	t.Run("apply waits for daemons that are slow to listen", h.checkSlowStart)
	t.Run("apply fails while a daemon exits after its unit has started", h.checkFailedStart)
	t.Run("twenty quick changes hit no restart limit", func(t *testing.T) {
		h.Sh(t, "muster node add 02:1a:b0:00:01:00 --rack 2")
		h.Is(t, "for n in $(seq 10 29); do muster node set r02n01 mac=02:1a:b0:00:01:$n; done >changes 2>&1 || cat changes; grep -c 'restart dnsmasq' changes", "20")
		// However slow those were, these are over systemd's five starts in ten seconds.
		h.Sh(t, "for n in $(seq 8); do systemctl restart munge; done; muster node remove r02n01\n"+allAnswer)
	})
	t.Run("cron makes the rounds", func(t *testing.T) { h.Eventually(t, "muster auto status", "the last round ran at") })
	t.Run("the drop-ins arrive with no restart, as in an upgrade", func(t *testing.T) {
		before := h.Sh(t, invocations, "nfs-ganesha", "gridengine-master")
		h.Is(t, "rm /etc/systemd/system/*/muster.conf; systemctl daemon-reload; systemctl show --value --property Restart dnsmasq", "no")
		h.Sh(t, "muster apply")
		h.Is(t, "systemctl show --value --property Restart dnsmasq", "always")
		h.Is(t, invocations, before)
	})
	t.Run("qmaster stops when it is told to, and comes back from a crash", func(t *testing.T) {
		h.Is(t, "systemctl stop gridengine-master; pgrep -cx sge_qmaster || true", "0")
		h.Sh(t, "muster apply", "gridengine-master is not running")
		h.Sh(t, labtest.Kill("sge_qmaster"))
		h.Eventually(t, "qconf -sql", "all.q")
	})
	t.Run("all returns after a reboot", func(t *testing.T) {
		h.reboot(t)
		h.checkWhole(t)
	})
	t.Run("all returns after a reboot whose address comes late", func(t *testing.T) {
		h.Sh(t, "sed -i /^auto/d /etc/network/interfaces.d/cluster")
		h.reboot(t)
		h.Eventually(t, "[ $(systemctl show --value --property NRestarts dnsmasq) -gt 0 ] && systemctl is-active systemd-user-sessions", "active")
		h.Sh(t, "ifup eno2")
		h.checkWhole(t)
		h.awaitNode(t)
		h.Sh(t, "su - alice -c 'qsub -sync y -b y true'")
	})
	h.checkCells(t)
}

func (h head) awaitNode(t *testing.T) {
	t.Helper()
	h.Eventually(t, `[ -z "$(muster nodes --state unmonitored)" ]; muster nodes --state reachable --state idle`, "r01n01")
}

func (h head) checkDoctor(t *testing.T) {
	if out := h.Sh(t, "muster doctor --json", `"ok"`); strings.Contains(out, `"warning"`) {
		t.Error(out)
	}
}

func (h head) checkDNS(t *testing.T) {
	h.Is(t, "grep ^nameserver /etc/resolv.conf", "nameserver 192.0.2.1")
	h.Sh(t, "getent hosts www.example.org", "192.0.2.80")
	h.Sh(t, "ssh -n r01n01 busybox nslookup -type=a www.example.org 10.5.0.1", "192.0.2.80")
}

// checkWhole waits for a head on which nobody has run apply since it booted.
func (h head) checkWhole(t *testing.T) {
	h.Eventually(t, allAnswer+managed+"for unit in $units; do systemctl is-active $unit; done", "active")
	h.Sh(t, "muster apply --check")
	h.Fails(t, "journalctl -b | grep 'ordering cycle'")
	h.Eventually(t, "muster doctor", "ok")
	h.checkDNS(t)
}

// replaceStart defines `replace_start UNIT SCRIPT`, which stops the unit and has it run the script instead of its daemon.
const replaceStart = `replace_start() {
	systemctl stop $1
	mkdir -p /run/systemd/system/$1.service.d
	printf '[Service]\nExecStart=\nExecStart=/bin/sh -c "%s"\n' "$2" >/run/systemd/system/$1.service.d/test.conf
}
`

const restoreStarts = "rm /run/systemd/system/*/test.conf; systemctl daemon-reload"

func (h head) checkSlowStart(t *testing.T) {
	// One at a time, or the wait for one would hide that there is none for another.
	for unit, script := range map[string]string{
		"nagios4":         "sleep 2; exec nagios4 /etc/nagios4/nagios.cfg",
		"bacula-director": "sleep 2; exec bacula-dir -fP",
		"bacula-sd":       "sleep 2; exec bacula-sd -fP",
		"bacula-fd":       "sleep 2; exec bacula-fd -fP",
		"nfs-ganesha":     "(sleep 2; exec ganesha.nfsd -F) &",
		"ganglia-monitor": "(sleep 2; exec gmond -f) &",
	} {
		h.Sh(t, replaceStart+"replace_start "+unit+" '"+script+"'; muster apply\n"+allAnswer, unit+" is not running")
	}
	h.Sh(t, restoreStarts)
}

func (h head) checkFailedStart(t *testing.T) {
	h.Sh(t, replaceStart+"for unit in nagios4 bacula-sd; do replace_start $unit 'sleep 1; echo out of luck; exit 1'; done")
	for range 2 {
		h.Fails(t, "muster apply", "nagios4 is down", "bacula-sd is down", "status=1/FAILURE")
	}
	h.Sh(t, restoreStarts+"; muster apply\n"+allAnswer)
}
