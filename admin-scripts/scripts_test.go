// These tests put a recording stand-in for muster on the PATH, to see exactly what the scripts ask of it.
package adminscripts

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const standIn = `#!/bin/sh
(IFS='|'; echo "$*") >>"$CALLS"
case $1 in
nodes) eval "$NODES" ;;
*) exit "${STATUS:-0}" ;;
esac
`

func TestScripts(t *testing.T) {
	const (
		query = "nodes|--state|reachable|--state|execd-down"
		kick  = `run|-t|60|-c|sh /etc/muster/execd restart && echo "execd restarted"`
	)
	for _, c := range []struct {
		command, calls string
		status         int
		says           string
	}{
		{command: "onallnodes uname -a", calls: "run|-c|uname -a|@all"},
		{command: `onallnodes -b 'ls * | wc' -b`, calls: "run|-b|-c|ls * | wc -b|@all"},
		{command: "STATUS=1 onallnodes false", calls: "run|-c|false|@all", status: 1},
		{command: "onallnodes -b", status: 2, says: "usage"},
		{command: "onallnodes -x date", status: 2, says: "usage"},

		{command: "addnode '02 00 00 00 00 01' --rack 3", calls: "node|add|02 00 00 00 00 01|--rack|3"},
		{command: "STATUS=1 addnode x", calls: "node|add|x", status: 1},
		{command: "addnode", status: 2, says: "usage"},

		{command: "NODES=true kickexecds", calls: query},
		{command: "NODES='echo n1; echo n7' kickexecds", calls: query + "\n" + kick + "|n1|n7"},
		{command: "NODES='echo n1' STATUS=1 kickexecds", calls: query + "\n" + kick + "|n1", status: 1},
		{command: "NODES='echo n1; echo qmaster is down >&2; exit 1' kickexecds", calls: query, status: 1, says: "qmaster is down"},
		// A second run, started while the first is at work, asks nothing.
		{command: "NODES='env -u KICKEXECDS_LOCKED NODES=false kickexecds' kickexecds", calls: query},
		{command: "kickexecds n1", status: 2, says: "usage"},
	} {
		dir := t.TempDir()
		scripts, err := os.Getwd()
		if err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, "muster"), []byte(standIn), 0o755); err != nil {
			t.Fatal(err)
		}
		run := exec.Command("sh", "-c", c.command)
		run.Env = []string{"PATH=" + dir + ":" + scripts + ":/usr/bin:/bin", "CALLS=" + dir + "/calls", "KICKEXECDS_LOCK=" + dir + "/lock"}
		said, _ := run.CombinedOutput()
		calls, _ := os.ReadFile(dir + "/calls")
		if strings.TrimSpace(string(calls)) != c.calls || run.ProcessState.ExitCode() != c.status ||
			!strings.Contains(string(said), c.says) || c.says == "" && len(said) > 0 {
			t.Errorf("%s: exit %d, said %q, called:\n%s", c.command, run.ProcessState.ExitCode(), said, calls)
		}
	}
}
