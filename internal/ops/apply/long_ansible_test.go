package apply_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"muster/lab/labtest"
)

func TestLongAnsible(t *testing.T) {
	l := labtest.FreeBSDHead(t).EitherHead(t)
	l.KeepSite(t)
	page, err := os.ReadFile("../../../docs/history.md")
	if err != nil {
		t.Fatal(err)
	}
	playbook := regexp.MustCompile(`(?m)^    - hosts: head\n(    .*\n)+`).Find(page)
	dir := filepath.Join(l.Dir, "ansible")
	t.Cleanup(func() { l.Outer().Sh(t, "rm -rf /run/lab/ansible") })
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "apply.yml"), playbook, 0o644); err != nil {
		t.Fatal(err)
	}
	play := func(want string) string {
		t.Helper()
		out, _ := l.Outer().Try(`cd /run/lab/ansible; ANSIBLE_HOME=$PWD ansible-playbook -i head, -e ansible_host=192.0.2.2 -u root --private-key ../machines/head/key \
			--ssh-common-args '-o UserKnownHostsFile=../machines/head/known_hosts -o ControlMaster=no' --timeout 120 apply.yml </dev/null`)
		if !strings.Contains(strings.Join(strings.Fields(out), " "), want) {
			t.Fatalf("want %q from:\n%s", want, out)
		}
		return out
	}
	l.Sh(t, `[ -z "$(command -v python3)" ]; echo stray >>$state/known_hosts`)
	play("ok=1 changed=1 unreachable=0 failed=0")
	l.Fails(t, "grep stray $state/known_hosts")
	play("ok=1 changed=0 unreachable=0 failed=0")
	l.Sh(t, "edit '2,$d' $site/nodes.csv")
	if out := play("changed=0 unreachable=0 failed=1"); !strings.Contains(out, "remove 2 of the 2 nodes") {
		t.Errorf("the refusal is not shown:\n%s", out)
	}
}
