// These tests run the built muster against BMCs and power controllers. They are a
// package of their own because the whole test process moves into a network namespace.
package devicetest

import (
	"context"
	"crypto/tls"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"muster/internal/fanout/sshtest"
	"muster/lab"
	"muster/lab/labtest"
)

// password has the characters that JSON, printf, URLs and Basic authentication treat specially.
const password = `s3:%s"\n#@`

// tools are the scripts that install what the tests need, by the variable that passes on the directory of each.
var tools = map[string]string{"MUSTER_TEST_SUSHY": "python-tool.sh sushy-tools", "MUSTER_TEST_POWERMAN": "powerman-2.4.sh"}

// unusable says why the tests are skipped, if they are.
var unusable error

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "8") // they mostly wait
	flag.Parse()
	if testing.Short() {
		unusable = fmt.Errorf("-short: needs daemons in a network namespace")
	} else if os.Getenv("MUSTER_LONG_LAB") != "" {
		installTools()
		unusable = fmt.Errorf("this process stays where it can reach the long tests' lab")
	} else if unusable = lab.Usable(); unusable == nil {
		installTools()
		unusable = sshtest.Isolate()
	}
	if unusable == nil {
		mustRun(`ip route add local ` + devices + ` dev lo
			[ -n "${MUSTER_BINARY-}" ] || go build -o /run/built muster/cmd/muster
			ln -s "${MUSTER_BINARY:-built}" /run/muster`)
	}
	m.Run()
}

// installTools runs while there still is a network.
func installTools() {
	for variable, script := range tools {
		if os.Getenv(variable) == "" {
			_ = os.Setenv(variable, mustRun("sh ../../../tools/"+script))
		}
	}
}

func mustRun(script string) string {
	shell := exec.Command("sh", "-ec", script)
	shell.Stderr = os.Stderr
	out, err := shell.Output()
	if err != nil {
		fmt.Printf("%s: %v\n", script, err)
		os.Exit(1)
	}
	return strings.TrimSpace(string(out))
}

func requireNamespace(t *testing.T) {
	t.Helper()
	if unusable != nil {
		t.Skip(unusable)
	}
}

// head is where muster runs: this process's namespace, or else a lab's head, with the devices in its outer namespace.
type head struct{ lab *labtest.Lab }

// scratch holds the sites on a lab's head.
const scratch = "/var/tmp/devicetest"

// devices is the network of the BMCs and controllers.
const devices = "10.6.0.0/16"

func (h head) listener(t *testing.T) net.Listener {
	t.Helper()
	const address = "10.6.0.1:0"
	if h.lab != nil {
		return h.lab.Listen(t, address)
	}
	listener, err := net.Listen("tcp4", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// device makes a command that runs on the devices' network.
func (h head) device(argv ...string) *exec.Cmd {
	if h.lab != nil {
		argv = append([]string{"nsenter", "--net=" + h.lab.OuterNetwork()}, argv...)
	}
	return exec.Command(argv[0], argv[1:]...)
}

// transport reaches the devices' network, and verifies no certificate.
func (h head) transport() *http.Transport {
	transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	if h.lab != nil {
		transport.DialContext = func(_ context.Context, _, address string) (net.Conn, error) { return h.lab.Dial(address) }
	}
	return transport
}

// put gives a new directory of the head with these files.
func (h head) put(t *testing.T, files map[string]string) string {
	t.Helper()
	if h.lab == nil {
		dir := filepath.Join(t.TempDir(), "site")
		for name, text := range files {
			write(t, filepath.Join(dir, name), text)
		}
		return dir
	}
	script := `dir=$(mktemp -d ` + scratch + `/XXXXXX)/site; mkdir $dir; echo $dir`
	for name, text := range files {
		script += "; printf %s " + shellescape.Quote(text) + " >$dir/" + name
	}
	return h.lab.Sh(t, script)
}

// site is a site whose nodes are n1, n2 and so on.
type site struct {
	head
	dir string
	env []string
}

// newSite gives each node one of cells, in the given column. settings continue the [power] table.
func newSite(t *testing.T, settings, column string, cells ...string) site {
	t.Helper()
	return head{}.newSite(t, settings, column, cells...)
}

func (h head) newSite(t *testing.T, settings, column string, cells ...string) site {
	t.Helper()
	nodes := "name,mac,ip," + column + "\n"
	for i, cell := range cells {
		nodes += fmt.Sprintf("n%d,02000000%04x,10.5.%d.%d,%s\n", i+1, i+1, 1+i/250, 1+i%250, cell)
	}
	s := site{head: h, dir: h.put(t, map[string]string{"nodes.csv": nodes, "cluster.toml": `format = 1
name = "test"
[network]
cidr = "10.5.0.0/16"
head = "10.5.0.1"
[services]
scheduler = false
[power]
stagger = "0s"
` + settings})}
	if column == "bmc" {
		s.setPassword(t, password)
	}
	return s
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func (s site) command(words string) *exec.Cmd {
	if s.lab != nil {
		return s.lab.OnHead(context.Background(), "root", append([]string{"muster", "--site", s.dir, "power"}, strings.Fields(words)...)...)
	}
	muster := exec.Command("/run/muster", append([]string{"power"}, strings.Fields(words)...)...)
	muster.Env = append(append(os.Environ(), "MUSTER_SITE="+s.dir), s.env...)
	return muster
}

func (s site) setPassword(t *testing.T, password string) {
	t.Helper()
	muster := s.command("password --no-apply")
	muster.Stdin = strings.NewReader(password)
	if out, err := muster.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

// power runs `muster power WORDS`, which must exit with status, print each of wants, and not print the password.
func (s site) power(t *testing.T, words string, status int, wants ...string) string {
	t.Helper()
	muster := s.command(words)
	out, _ := muster.CombinedOutput()
	passed := muster.ProcessState.ExitCode() == status && !strings.Contains(string(out), password)
	for _, want := range wants {
		passed = passed && strings.Contains(string(out), want)
	}
	if !passed {
		t.Fatalf("muster power %s: %v\n%.3000s\nwant status %d and %q", words, muster.ProcessState, out, status, wants)
	}
	return string(out)
}

// start runs a program until the test ends.
func start(t *testing.T, program *exec.Cmd) {
	t.Helper()
	if err := program.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = program.Process.Kill(), program.Wait() })
}
