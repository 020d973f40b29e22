package health_test

import (
	"os/exec"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"muster/lab/labtest"
)

// untidyScripts runs them all at once. One that leaves a process writes its id to $0.pid.
var untidyScripts = []struct{ name, seconds, script, want string }{
	{"silent", "60", "exit 3", "fail no exit status 3"},
	{"passes", "60", "echo fine", "pass yes"},
	{"hangs", "2", "trap '' TERM; echo waiting; sleep 600 & echo $! >$0.pid; wait", "fail no no end after 2 seconds: waiting"},
	{"leaves", "600", "sleep 600 & echo $! >$0.pid", "pass yes"},
	{"floods", "60", "yes chatter | head -c 2000000; echo; echo the end >&2; echo; false", "fail no the end"},
	{"one-line", "60", "printf %09000d 0; false", "fail no " + strings.Repeat("0", 157) + "..."},
	{"marks", "60", `printf '\033[1;31m[disk]\033[0m a|b\0\a\\n \377\r\n'; false`, `fail no (disk) a/b \n ?`},
	{"kills-group", "60", "echo bye; kill 0", "fail no "},
	{"reads", "60", "cat", "pass yes"},
}

func checkUntidyScripts(t *testing.T, runner string, sh func(script string) (string, error)) {
	script := `dir=$(mktemp -d); trap 'rm -r "$dir"' EXIT; cd "$dir"` + "\n"
	for _, c := range untidyScripts {
		script += "printf '%s\\n' " + shellescape.Quote(c.script) + " >" + c.name + "; chmod +x " + c.name +
			"; sh " + runner + " $dir/results/" + c.name + " v1 0 " + c.seconds + " " + c.name + " </dev/null >/dev/null 2>&1 &\n"
	}
	out, err := sh(script + `wait; for file in *.pid; do ps -o stat= -p "$(cat $file)" | grep -v Z | sed "s/^/$file left /"; done; cd results; grep '' * | grep -v '\.status:'`)
	if err != nil || strings.Contains(out, " left ") {
		t.Errorf("%v\n%s", err, out)
	}
	for _, c := range untidyScripts {
		if missing := labtest.Missing(out, c.name+":v1 "+c.want, c.name+".run:ended 0 v1"); len(missing) > 0 {
			t.Errorf("no %q in\n%s", missing, out)
		}
	}
}

func TestUntidyScripts(t *testing.T) {
	checkUntidyScripts(t, `"$OLDPWD/node/run-check"`, func(script string) (string, error) {
		out, err := exec.Command("sh", "-ec", script).CombinedOutput()
		return string(out), err
	})
}

func TestFreeBSDUntidyScripts(t *testing.T) {
	lab := labtest.FreeBSD(t)
	checkUntidyScripts(t, "/etc/muster/health/run-check", lab.On(lab.Nodes[0]).Try)
}
