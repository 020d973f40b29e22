// These tests run the built muster against a real sshd. They are a package of
// their own because the whole test process moves into a network namespace.
package runtest

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"muster/internal/fanout/sshtest"
)

// bin is in the namespace's own /run.
const bin = "/run/bin"

// setUp takes the binary that make test has built, if there is one.
const setUp = `ip route add local 10.5.0.0/16 dev lo
	mkdir ` + bin + `
	ln -s "${MUSTER_BINARY:-built}" ` + bin + `/muster
	[ -n "${MUSTER_BINARY-}" ] || go build -o ` + bin + `/built ..`

func TestMain(m *testing.M) {
	flag.Parse()
	if testing.Short() {
		m.Run() // Each test skips itself.
		return
	}
	if err := sshtest.Isolate(); err != nil {
		fmt.Println("these tests will be skipped:", err)
	} else if output, err := exec.Command("sh", "-ec", setUp).CombinedOutput(); err != nil {
		fmt.Printf("%v: %s", err, output)
		os.Exit(1)
	}
	m.Run()
}

// nodeNumber sets $n to the last part of the node's address.
const nodeNumber = `set -- $SSH_CONNECTION; n=${3##*.}; `

// newSite makes a site of r01n[01-03], with the key and known hosts where apply would put them.
func newSite(t *testing.T) {
	server := sshtest.New(t, 22)
	scripts, err := filepath.Abs("../../../admin-scripts")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	t.Setenv("PATH", bin+":"+scripts+":"+os.Getenv("PATH"))
	t.Setenv("MUSTER_SITE", "site")
	t.Setenv("HOME", t.TempDir())
	t.Setenv("TERM", "xterm")
	t.Setenv("N", nodeNumber)
	if _, stderr, status := sh(`muster init --name test --network 10.5.0.0/16 --head 10.5.0.1
		muster node add --no-apply 020000000001 020000000002 020000000003
		mkdir -p site.state/secrets
		cp ` + server.KeyFile + ` site.state/secrets/id_ed25519
		cp ` + server.KnownHostsFile + ` site.state/known_hosts`); status != 0 {
		t.Fatal(stderr)
	}
}

func sh(script string) (stdout, stderr string, status int) {
	var out, complaints strings.Builder
	command := exec.Command("sh", "-ec", script)
	command.Stdout, command.Stderr = &out, &complaints
	_ = command.Run()
	return out.String(), complaints.String(), command.ProcessState.ExitCode()
}

func TestTranscripts(t *testing.T) {
	newSite(t)
	const rule = "---------------\n"
	for _, c := range []struct {
		script, stdout, stderr string
		status                 int
	}{
		{`muster run -f 1 -c "$N"'echo a; printf $n' r01n0[1-2]`, "r01n01: a\nr01n01: 1\nr01n02: a\nr01n02: 2\n", "", 0},
		{`onallnodes -b echo '$((1 + 1))'`, rule + "r01n[01-03] (3)\n" + rule + "2\n", "", 0},
		{`onallnodes "$N"'[ $n != 2 ] || { echo oops >&2; exit 3; }'`, "", "r01n02: oops\nmuster: r01n02: failed: exit status 3\n", 1},
		{`muster run -t 1 -c 'sleep 30' @all`, "", "muster: r01n[01-03] (3): timed out: still running after 1s\n", 1},
		{`muster run -p 23 -c true @rack1`, "", "muster: r01n[01-03] (3): unreachable: connection refused\n", 1},
		{`muster run --known-hosts /dev/null -c true r01n01`, "", "r01n01: unreachable: its host key is not in known_hosts\n", 1},
		{`muster --site none run -i site.state/secrets/id_ed25519 --known-hosts site.state/known_hosts -c 'echo hi' 127.0.0.7`, "127.0.0.7: hi\n", "", 0},
		{`echo text >a; muster copy a "$PWD/b" @all; cat b`, "text\n", "", 0},
		{`muster copy a "$PWD/no/b" r01n01`, "", "there is no directory", 1},
		{`muster copy absent /tmp r01n01`, "", "cannot copy absent", 1},
		{`muster run -c true r01n[01-04]`, "", "r01n04", 1},
		{`rm site.state/known_hosts; muster run -c true @all`, "", "muster apply", 1},
	} {
		stdout, stderr, status := sh(c.script)
		if stdout != c.stdout || !strings.Contains(stderr, c.stderr) || c.stderr == "" && stderr != "" || status != c.status {
			t.Errorf("%s\nexit %d; stdout:\n%s\nstderr:\n%s", c.script, status, stdout, stderr)
		}
	}
}

func TestJSON(t *testing.T) {
	newSite(t)
	stdout, stderr, status := sh(`muster run --json -c "$N"'echo out; echo err >&2; exit $((n - 1))' r01n0[1-2]`)
	var nodes []struct {
		Node, Status, Stdout, Stderr string
		Exit                         int
	}
	if err := json.Unmarshal([]byte(stdout), &nodes); err != nil {
		t.Fatal(err, stderr)
	}
	if got := fmt.Sprint(nodes); got != "[{r01n01 ok out\n err\n 0} {r01n02 failed out\n err\n 1}]" || status != 1 {
		t.Errorf("exit %d with %q", status, got)
	}
}

// TestCtrlC types it at a terminal, which script(1) provides, once the progress line shows.
func TestCtrlC(t *testing.T) {
	newSite(t)
	command := exec.CommandContext(t.Context(), "script", "-qec", `exec muster run -f 1 -c "$N"'[ $n = 1 ] || { echo busy; sleep 60; }' @all`, "/dev/null")
	keyboard, keyboardErr := command.StdinPipe()
	output, outputErr := command.StdoutPipe()
	if keyboardErr != nil || outputErr != nil || command.Start() != nil {
		t.Fatal("script did not start", keyboardErr, outputErr)
	}
	var screen string
	typed := false
	for reader := bufio.NewReader(output); ; {
		piece, err := reader.ReadByte()
		if err != nil {
			break
		}
		screen += string(piece)
		if !typed && strings.Contains(screen, "r01n02: busy") && strings.HasSuffix(screen, "1 of 3 done; waiting for r01n[02-03]") {
			_, err := keyboard.Write([]byte{3})
			typed = err == nil
		}
	}
	_ = command.Wait()
	if !strings.HasSuffix(screen, "muster: r01n02: interrupted\r\nmuster: r01n03: not started\r\n") || command.ProcessState.ExitCode() != 1 {
		t.Errorf("exit %d; the terminal got %q", command.ProcessState.ExitCode(), screen)
	}
}
