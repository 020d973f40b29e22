package inventory_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"muster/lab/labtest"
)

func require(t *testing.T, programs ...string) {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not installed", program)
		}
	}
}

// observatory gives a shell beside a copy of that site, in a directory whose name needs every kind of quoting. No test here connects to a node.
func observatory(t *testing.T, programs ...string) func(script string) string {
	if testing.Short() {
		t.Skip("-short: builds muster")
	}
	require(t, programs...)
	dir := filepath.Join(t.TempDir(), "Ada's 100% $GROUP")
	if err := os.CopyFS(filepath.Join(dir, "site"), os.DirFS("../testdata/observatory")); err != nil {
		t.Fatal(err)
	}
	binary := labtest.Binary(t)
	return func(script string) string {
		t.Helper()
		command := exec.Command("sh", "-ec", `muster() { "$0" --site site "$@"; }; `+script, binary)
		var stderr strings.Builder
		command.Dir, command.Stderr = dir, &stderr
		command.Env = append(os.Environ(), "LC_ALL=C.UTF-8", "ANSIBLE_HOME="+t.TempDir(), "XDG_CONFIG_HOME="+dir)
		out, err := command.Output()
		if err != nil || stderr.Len() > 0 {
			t.Fatalf("%s: %v\n%s%s", script, err, out, &stderr)
		}
		return strings.TrimSpace(string(out))
	}
}

func TestAnsibleReadsTheSite(t *testing.T) {
	sh := observatory(t, "ansible", "ansible-inventory")
	sh(`muster node set --no-apply r01n01 groups=big-mem,2u,ungrouped 'note={{ 6 * 7 }}' 'IPMI Password=hunter2' 2>/dev/null
		muster node set --no-apply r01n02 groups=big_mem,epyc
		muster inventory setup ansible >inventory; chmod +x inventory`)

	listed := sh("ansible-inventory -i inventory --list")
	var groups map[string]struct{ Hosts []string }
	if err := json.Unmarshal([]byte(listed), &groups); err != nil || strings.Contains(listed, "hunter2") {
		t.Fatalf("%v in\n%.2000s", err, listed)
	}
	for group, set := range map[string]string{
		"muster_nodes": "@all", "rack2": "@rack2", "gpu": "@gpu", "role_login": "@login", "role_compute": "@all!@login",
		"big_mem": "r01n02", "big_mem_": "r01n01", "_2u": "r01n01", "ungrouped_": "r01n01",
	} {
		got, want := groups[group].Hosts, strings.Fields(sh("muster nodes '"+set+"'"))
		if slices.Sort(got); len(want) == 0 || !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Errorf("%s has %v, want %s", group, got, set)
		}
	}

	// debug runs on this machine.
	got := sh(`ansible -i inventory r01n01,r01n02 -o -m debug -a 'msg="{{ [ansible_host, muster_rack + 1, muster_role, muster_addresses.data | d("none"), muster_columns.note | d("none"), muster_head_ip] | join("/") }}"'`)
	if missing := labtest.Missing(got, "10.5.1.1/2/compute/none/{{ 6 * 7 }}/10.5.0.1", "10.5.1.2/2/compute/10.7.1.2/none/10.5.0.1"); len(missing) > 0 {
		t.Errorf("want %q in\n%s", missing, got)
	}
	if got := sh("./inventory --host r01n02"); !strings.Contains(got, `"data": "10.7.1.2"`) {
		t.Errorf("--host gave %s", got)
	}
}

func TestClusterShellReadsTheSite(t *testing.T) {
	sh := observatory(t, "nodeset")
	sh(`mkdir -p clustershell/groups.conf.d
		printf '[Main]\ndefault: muster\nconfdir: $CFGDIR/groups.conf.d\n' >clustershell/groups.conf
		muster inventory setup clustershell >clustershell/groups.conf.d/muster.conf`)
	for theirs, ours := range map[string]string{
		"-a": "@all", "@muster:all": "@all", "'@rack[1-2]'": "@rack1,@rack2", "'@epyc!@gpu'": "@epyc!@gpu", "@role_login": "@login", "'r01n0*'": "r01n0*",
	} {
		if got, want := sh("nodeset -e "+theirs+" | tr ' ' '\\n' | sort"), sh("muster nodes '"+ours+"' | sort"); got != want || want == "" {
			t.Errorf("%s is %s, want %s", theirs, got, want)
		}
	}
	for script, want := range map[string]string{
		"nodeset -r $(muster nodes @rack1)":                             "@rack1",
		"nodeset -l r01n01 elsewhere | xargs":                           "@rack1 @role_compute @xeon",
		"nodeset -c @role_storage":                                      "0",
		"nodeset -f @nosuch 2>&1 || true":                               "no such group in the site: @nosuch",
		"muster node set --no-apply r01n03 groups=new; nodeset -f @new": "r01n03",
	} {
		if got := sh(script); !strings.Contains(got, want) {
			t.Errorf("%s gave %q, want %q", script, got, want)
		}
	}
}
