package runtest

import (
	"bufio"
	"io"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"testing"
)

// The namespace routes the site's addresses to its sshd, but no interface has the head's.
const why = "this machine is not the head: no interface has the address 10.5.0.1"

// attempts counts the TCP connections and UDP datagrams that anything in the namespace has tried, by the kernel's count.
func attempts(t *testing.T) int {
	t.Helper()
	stdout, stderr, _ := sh(`awk '/^Tcp: [0-9]/ { n += $6 } /^Udp: [0-9]/ { n += $5 } END { print n }' /proc/net/snmp`)
	count, err := strconv.Atoi(strings.TrimSpace(stdout))
	if err != nil {
		t.Fatal(err, stderr)
	}
	return count
}

type report struct {
	script, stdout, stderr string // the outputs hold these, with their words one space apart
	status                 int
}

func (r report) check(t *testing.T, connects bool) {
	t.Helper()
	before := attempts(t)
	stdout, stderr, status := sh(r.script)
	if made := attempts(t) - before; (made > 0) != connects {
		t.Errorf("%s made %d connections", r.script, made)
	}
	if !strings.Contains(strings.Join(strings.Fields(stdout), " "), r.stdout) || !strings.Contains(stderr, r.stderr) ||
		status != r.status || connects && strings.Contains(stderr, why) || strings.Count(stderr, why) > 1 {
		t.Errorf("%s\nexit %d; stdout:\n%s\nstderr:\n%s", r.script, status, stdout, stderr)
	}
}

func TestReportsConnectToNothingOffTheHead(t *testing.T) {
	newSite(t)
	for _, r := range []report{
		{"muster node set --no-apply r01n01 bmc=http://10.5.9.1/redfish/v1/Systems/1", "", "", 0},
		{"muster status", "3 unknown unknown - - - r01n[01-03] nodes: 3, not probed", why, 1},
		{"muster status --json r01n01", `"probed": false, "reachable": false, "scheduler": "unknown"`, why, 1},
		{"muster rack show", "r01n01 10.5.1.1 unknown", why, 0},
		{"muster rack show --json", `"state": "unknown"`, why, 0},
		{"muster rack show --svg", "unknown", why, 0},
		{"muster nodes --fold --state unknown", "r01n[01-03]", why, 0},
		{"muster nodes --state unreachable", "", why, 1},
		{"muster nodes --state idle", "", why, 1},
		{"muster power status", "r01n01: unknown", why, 1},
		{"muster doctor", "not probed, so states are unknown: r01n[01-03]", "", 1},
		{"muster health scheduler", "", why, 1},
		{"muster health survey", "", why, 1},
		{"muster health report; muster health history; muster nodes --long; muster image list", "r01n03", "", 0},
		{`printf '[services]\nscheduler = false\nganglia = false\n' >>site/cluster.toml; muster status`, "not probed", why, 0},
	} {
		r.check(t, false)
	}
}

func TestProbeAsksFromAnywhere(t *testing.T) {
	newSite(t)
	for _, r := range []report{
		{"muster status --probe", "nodes: 3, reachable: 3", "gmond is down", 1},
		{"muster status --probe --json r01n01", `"probed": true, "reachable": true`, "", 1},
		{"muster doctor --probe", "ok nodes every node's sshd answers", "", 1},
		{"muster rack show --probe", "r01n01", "", 0},
		{"muster nodes --probe --fold --state reachable", "r01n[01-03]", "", 0},
	} {
		r.check(t, true)
	}
}

func TestAnyUserOfTheHeadProbes(t *testing.T) {
	newSite(t)
	t.Cleanup(func() { sh("ip address delete 10.5.0.1/32 dev lo; rm -r /run/public") })
	report{`ip address add 10.5.0.1/32 dev lo
		mkdir /run/public; cp -RL site ` + bin + `/muster /run/public; chmod -R a+rX /run/public; cd /run/public
		setpriv --reuid 65534 --regid 65534 --clear-groups ./muster nodes --fold --state reachable`, "r01n[01-03]", "", 0}.check(t, true)
}

// startWeb gives a function that fetches a page, always over the same connection.
func startWeb(t *testing.T, flags ...string) (get func(path string, status int, wants ...string) string) {
	server := exec.CommandContext(t.Context(), "muster", append([]string{"web", "--listen", "127.0.0.1:0"}, flags...)...)
	said, err := server.StderrPipe()
	if err != nil || server.Start() != nil {
		t.Fatal("muster web did not start", err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	var address string
	for lines := bufio.NewScanner(said); address == "" && lines.Scan(); {
		_, address, _ = strings.Cut(lines.Text(), "serving test at ")
	}
	client := http.Client{Transport: &http.Transport{MaxConnsPerHost: 1}}
	return func(path string, status int, wants ...string) string {
		t.Helper()
		response, err := client.Get(address + path)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		body, err := io.ReadAll(response.Body)
		for _, want := range wants {
			if err != nil || response.StatusCode != status || !strings.Contains(string(body), want) {
				t.Errorf("/%s gave %d, %v, without %q:\n%s", path, response.StatusCode, err, want, body)
			}
		}
		return string(body)
	}
}

func TestWebConnectsToNothingOffTheHead(t *testing.T) {
	newSite(t)
	before := attempts(t)
	get := startWeb(t)
	if page := get("", 200, why, "r01n01: unknown", "? <small>of 3"); strings.Contains(page, "is down") {
		t.Errorf("the page blames a daemon:\n%s", page)
	}
	get("nodes/r01n01", 200, why)
	get("api/cluster", 200, `"probed":false`, why, `"states":{"unknown":3},"reachable":0`)
	get("api/jobs", 503, why)
	if metrics := get("metrics", 200, "muster_probed 0", `muster_nodes{state="unknown"} 3`); strings.Contains(metrics, "muster_node_up{") {
		t.Errorf("the metrics say whether nodes are up:\n%s", metrics)
	}
	if made := attempts(t) - before; made != 1 {
		t.Errorf("%d connections were made, where the test made one", made)
	}
	startWeb(t, "--probe")("metrics", 200, "muster_probed 1", `muster_node_up{node="r01n01"} 1`)
}
