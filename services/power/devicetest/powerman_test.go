package devicetest

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"muster/internal/platform"
)

// terminalServer puts a simulator of powerman's on a port, as if on a serial line. The simulator
// runs on between connections, and what it says to nobody is lost.
func terminalServer(t *testing.T, simulator string, args ...string) (address string) {
	t.Helper()
	program := exec.Command(filepath.Join(os.Getenv("MUSTER_TEST_POWERMAN"), simulator), args...)
	input, _ := program.StdinPipe()
	output, _ := program.StdoutPipe()
	start(t, program)
	var client atomic.Pointer[net.Conn]
	go func() {
		buffer := make([]byte, 4096)
		for n, err := output.Read(buffer); err == nil; n, err = output.Read(buffer) {
			if connection := client.Load(); connection != nil {
				_, _ = (*connection).Write(buffer[:n])
			}
		}
	}()
	return listen(t, func(connection net.Conn) { client.Store(&connection); _, _ = io.Copy(input, connection) })
}

// listen serves one connection at a time.
func listen(t *testing.T, serve func(net.Conn)) (address string) {
	t.Helper()
	listener, err := net.Listen("tcp4", "10.6.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			serve(connection)
			_ = connection.Close()
		}
	}()
	return listener.Addr().String()
}

// powerman is one installation of it.
type powerman struct{ programs, scripts string }

func (p powerman) site(t *testing.T, script, address string, outlets ...string) site {
	t.Helper()
	if !filepath.IsAbs(script) {
		script = filepath.Join(p.scripts, script+".dev")
	}
	s := newSite(t, fmt.Sprintf("[controllers.p]\nmodel = %q\naddress = %q\n", script, address), "outlet", outlets...)
	s.env = []string{"PATH=" + p.programs}
	return s
}

// script writes one for a BayTech with two outlets.
func script(t *testing.T, timeout, on string) string {
	path := filepath.Join(t.TempDir(), "own.dev")
	write(t, path, `specification "own" {
	timeout `+timeout+`
	plug name { "1" "2" }
	script login { send "\r\n" expect ">" }
	script status_all { send "status\r\n" foreachplug { expect "Outlet  ([0-9]+)[^:0-9]+: (On|Off)" setplugstate $1 $2 on="On" off="Off" } }
	script on { `+on+` }
}
`)
	return path
}

func TestPowerman(t *testing.T) {
	requireNamespace(t)
	t.Parallel()
	built := os.Getenv("MUSTER_TEST_POWERMAN")
	for version, p := range map[string]powerman{"2.3": {"/usr/sbin", platform.This().PowermanDevices}, "2.4": {built, filepath.Join(built, "devices")}} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			if out, err := exec.Command(filepath.Join(p.programs, "powermand"), "--version").Output(); err != nil || !strings.HasPrefix(string(out), version+".") {
				t.Skipf("needs powerman %s in %s, which has %q, %v", version, p.programs, out, err)
			}
			testPowerman(t, p)
		})
	}
}

func testPowerman(t *testing.T, p powerman) {
	t.Run("BayTech", func(t *testing.T) {
		s := p.site(t, "baytech-rpc3-nc", terminalServer(t, "baytech", "-p", "rpc3-nc"), "p:1", "p:2 p:3", "p:8")
		s.power(t, "status --probe", 0, "n1: off\nn2: off\nn3: off\n")
		s.power(t, "on n[1-2]", 0, "n[1-2]: on")
		s.power(t, "status --probe", 0, "n1: on\nn2: on\nn3: off\n")
		s.power(t, "off n2", 0, "n2: off")
		s.power(t, "status --probe", 0, "n1: on\nn2: off\nn3: off\n")
		s.power(t, "cycle n3", 0, "n3: on")
		s.power(t, "status --probe", 0, "n1: on\nn2: off\nn3: on\n")
	})
	t.Run("Cyclades", func(t *testing.T) {
		// This one wants a login on each connection, and its simulator forgets the outlets with it.
		address := listen(t, func(connection net.Conn) {
			socket, _ := connection.(*net.TCPConn).File()
			defer func() { _ = socket.Close() }()
			simulator := exec.Command(filepath.Join(os.Getenv("MUSTER_TEST_POWERMAN"), "cyclades"), "-p", "pm10")
			simulator.Stdin, simulator.Stdout = socket, socket
			_ = simulator.Run()
		})
		p.site(t, "cyclades-pm10", address, "p:1", "p:10").power(t, "status --probe", 0, "n1: off\nn2: off\n")
	})
	t.Run("faults", func(t *testing.T) {
		own := script(t, "1", `send "on %s\r\n"`)
		silent := listen(t, func(connection net.Conn) { _, _ = io.Copy(io.Discard, connection) })
		p.site(t, own, silent, "p:1").power(t, "on n1", 1, "n1: the controller p: ", "timeout")
		p.site(t, own, "10.6.0.1:1", "p:1").power(t, "on n1", 1, "n1: the controller p: ", "connect")
		p.site(t, own, "10.7.0.1:1", "p:1").power(t, "on n1", 1, "n1: the controller p: ", "connect")
		p.site(t, script(t, "1", "nonsense"), silent, "p:1").power(t, "on n1", 1, "n1: the controller p: powermand: exit status 1", "own.dev")
	})
}

func TestPowerman24GivesTheControllersWords(t *testing.T) {
	requireNamespace(t)
	p := powerman{programs: os.Getenv("MUSTER_TEST_POWERMAN")}
	refused := script(t, "60", `send "status\r\n" expect "Outlet  (1)[^:0-9]+: (Off)" setresult $1 $2 success="On"`)
	p.site(t, refused, terminalServer(t, "baytech", "-p", "rpc3-nc"), "p:1").power(t, "on n1", 1, `n1: the controller p: it answers "Off"`)
}
