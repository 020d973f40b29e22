package devicetest

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"muster/internal/platform"
)

// powerman is one installation of it.
type powerman struct {
	head
	programs, scripts string
}

func (p powerman) site(t *testing.T, script, address string, outlets ...string) site {
	t.Helper()
	if !filepath.IsAbs(script) {
		script = filepath.Join(p.scripts, script+".dev")
	}
	s := p.newSite(t, fmt.Sprintf("[controllers.p]\nmodel = %q\naddress = %q\n", script, address), "outlet", outlets...)
	s.env = []string{"PATH=" + p.programs}
	return s
}

// script writes one for a BayTech with two outlets.
func (h head) script(t *testing.T, timeout, on string) string {
	return h.put(t, map[string]string{"own.dev": `specification "own" {
	timeout ` + timeout + `
	plug name { "1" "2" }
	script login { send "\r\n" expect ">" }
	script status_all { send "status\r\n" foreachplug { expect "Outlet  ([0-9]+)[^:0-9]+: (On|Off)" setplugstate $1 $2 on="On" off="Off" } }
	script on { ` + on + ` }
}
`}) + "/own.dev"
}

func TestPowerman(t *testing.T) {
	requireNamespace(t)
	t.Parallel()
	built := os.Getenv("MUSTER_TEST_POWERMAN")
	for version, p := range map[string]powerman{"2.3": {head{}, "/usr/sbin", platform.This().PowermanDevices}, "2.4": {head{}, built, filepath.Join(built, "devices")}} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			if out, err := exec.Command(filepath.Join(p.programs, "powermand"), "--version").Output(); err != nil || !strings.HasPrefix(string(out), version+".") {
				t.Skipf("needs powerman %s in %s, which has %q, %v", version, p.programs, out, err)
			}
			testPowerman(t, p)
		})
	}
}

func testBayTech(t *testing.T, p powerman) {
	s := p.site(t, "baytech-rpc3-nc", p.terminalServer(t, "baytech", "-p", "rpc3-nc"), "p:1", "p:2 p:3", "p:8")
	s.power(t, "status --probe", 0, "n1: off\nn2: off\nn3: off\n")
	s.power(t, "on n[1-2]", 0, "n[1-2]: on")
	s.power(t, "status --probe", 0, "n1: on\nn2: on\nn3: off\n")
	s.power(t, "off n2", 0, "n2: off")
	s.power(t, "status --probe", 0, "n1: on\nn2: off\nn3: off\n")
	s.power(t, "cycle n3", 0, "n3: on")
	s.power(t, "status --probe", 0, "n1: on\nn2: off\nn3: on\n")
}

func testPowerman(t *testing.T, p powerman) {
	t.Run("BayTech", func(t *testing.T) { testBayTech(t, p) })
	t.Run("every model with a simulator", func(t *testing.T) { testModels(t, p) })
	t.Run("faults", func(t *testing.T) {
		own := p.script(t, "1", `send "on %s\r\n"`)
		silent := p.listen(t, func(connection net.Conn) { _, _ = io.Copy(io.Discard, connection) })
		p.site(t, own, silent, "p:1").power(t, "on n1", 1, "n1: the controller p: ", "timeout")
		p.site(t, own, "10.6.0.1:1", "p:1").power(t, "on n1", 1, "n1: the controller p: ", "connect")
		p.site(t, own, "10.7.0.1:1", "p:1").power(t, "on n1", 1, "n1: the controller p: ", "connect")
		p.site(t, p.script(t, "1", "nonsense"), silent, "p:1").power(t, "on n1", 1, "n1: the controller p: powermand: exit status 1", "own.dev")
	})
}

func TestPowerman24GivesTheControllersWords(t *testing.T) {
	requireNamespace(t)
	p := powerman{programs: os.Getenv("MUSTER_TEST_POWERMAN")}
	refused := p.script(t, "60", `send "status\r\n" expect "Outlet  (1)[^:0-9]+: (Off)" setresult $1 $2 success="On"`)
	p.site(t, refused, p.terminalServer(t, "baytech", "-p", "rpc3-nc"), "p:1").power(t, "on n1", 1, `n1: the controller p: it answers "Off"`)
}
