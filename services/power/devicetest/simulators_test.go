package devicetest

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// listen serves one connection at a time.
func (h head) listen(t *testing.T, serve func(net.Conn)) (address string) {
	t.Helper()
	listener := h.listener(t)
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			serve(connection)
			_ = connection.Close()
		}
	}()
	return listener.Addr().String()
}

func simulator(argv ...string) (program *exec.Cmd, input io.WriteCloser, output io.Reader) {
	program = exec.Command(filepath.Join(os.Getenv("MUSTER_TEST_POWERMAN"), argv[0]), argv[1:]...)
	input, _ = program.StdinPipe()
	output, _ = program.StdoutPipe()
	return program, input, output
}

// terminalServer puts a simulator of powerman's on a port, as if on a serial line.
func (h head) terminalServer(t *testing.T, argv ...string) (address string) {
	t.Helper()
	return h.serveModel(t, model{simulator: strings.Join(argv, " ")})
}

// model is one of powerman's scripts, with its simulator.
type model struct {
	script, simulator string
	outlets           int
	// login is what a model that wants one is told on each connection, and prompt is its answer to that.
	login, prompt string
}

// These are all that powerman simulates, but for those that it reaches only through another program.
var models = []model{
	{"baytech", "baytech -p rpc3", 8, "baytech\r\n1\r\n", "RPC-3>"},
	{"baytech-rpc3-nc", "baytech -p rpc3-de", 8, "", ""},
	{"baytech-rpc28-nc", "baytech -p rpc28-nc", 20, "", ""},
	{"cyclades-pm8", "cyclades -p pm8", 8, "admin\npm8\n", "pm>"},
	{"cyclades-pm10", "cyclades -p pm10", 10, "admin\npm8\n", "pm>"},
	{"cyclades-pm20", "cyclades -p pm20", 20, "admin\npm8\n", "pm>"},
	{"cyclades-pm42", "cyclades -p pm42", 42, "admin\npm8\n", "pm>"},
	{"icebox", "icebox -p v2", 10, "auth icebox\r\n", "OK\r\n"},
	{"icebox3", "icebox -p v4", 10, "auth icebox\r\n", "OK\r\n"},
	{"ilom", "ilom -p serial", 1, "\nroot\nchangeme\n", "->"},
	{"lom", "lom -p serial", 1, "\nadmin\nadmin\n", "$"},
	{"swpdu", "swpdu", 48, "", ""},
}

// serveModel keeps a simulator running between connections, since it forgets its outlets when it ends.
// What it says to nobody is lost. It stays logged in, so each connection's login goes to a new one.
func (h head) serveModel(t *testing.T, m model) (address string) {
	t.Helper()
	program, input, output := simulator(strings.Fields(m.simulator)...)
	start(t, program)
	_, _ = io.WriteString(input, m.login)
	buffer := make([]byte, 4096)
	for said := []byte{}; !bytes.Contains(said, []byte(m.prompt)); {
		n, err := output.Read(buffer)
		if said = append(said, buffer[:n]...); err != nil {
			t.Fatalf("%s: %v after %q", m.simulator, err, said)
		}
	}
	var client atomic.Pointer[net.Conn]
	go func() {
		for n, err := output.Read(buffer); err == nil; n, err = output.Read(buffer) {
			if connection := client.Load(); connection != nil {
				_, _ = (*connection).Write(buffer[:n])
			}
		}
	}()
	return h.listen(t, func(connection net.Conn) {
		lines := bufio.NewReader(connection)
		if m.login != "" {
			door, input, output := simulator(strings.Fields(m.simulator)...)
			if door.Start() != nil {
				return
			}
			defer func() { _, _ = door.Process.Kill(), door.Wait() }()
			go func() { _, _ = io.Copy(connection, output) }()
			for range strings.Count(m.login, "\n") {
				line, _ := lines.ReadString('\n')
				_, _ = io.WriteString(input, line)
			}
		}
		client.Store(&connection)
		_, _ = io.Copy(input, lines)
	})
}

// testModels has a node on the last outlet of each model, and one that must stay off on the first.
func testModels(t *testing.T, p powerman) {
	var controllers string
	var switched, others []string
	for _, m := range models {
		controllers += fmt.Sprintf("[controllers.%s]\nmodel = %q\naddress = %q\n", m.script, filepath.Join(p.scripts, m.script+".dev"), p.serveModel(t, m))
		switched = append(switched, fmt.Sprint(m.script, ":", m.outlets))
		if m.outlets > 1 {
			others = append(others, m.script+":1")
		}
	}
	s := p.newSite(t, "batch = 99\n"+controllers, "outlet", append(switched, others...)...)
	s.env = []string{"PATH=" + p.programs}
	if p.lab != nil {
		// An emulated head cannot start them all within muster's limit. Each order is read back.
		for i := range switched {
			s.power(t, fmt.Sprint("on n", i+1), 0, ": on")
		}
		return
	}
	set := fmt.Sprintf("n[1-%d]", len(switched))
	for _, state := range []string{"on", "off"} {
		s.power(t, state+" "+set, 0, set+": "+state)
		want := ""
		for i := range len(switched) + len(others) {
			if i == len(switched) {
				state = "off"
			}
			want += fmt.Sprintf("n%d: %s\n", i+1, state)
		}
		s.power(t, "status --probe", 0, want)
	}
}
