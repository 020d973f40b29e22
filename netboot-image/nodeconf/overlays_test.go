package nodeconf_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"muster/internal/state/secrets"
	"muster/netboot-image/nodeconf"
	"muster/racks"
	"muster/services"
)

const (
	settings = "format = 1\nname = \"c\"\n[network]\ncidr = \"10.5.0.0/16\"\nhead = \"10.5.0.1\"\n[head]\nname = \"head\"\n" +
		"[networks.data]\ncidr = \"10.7.0.0/16\"\ninterface = \"ix1\"\ngroups = [\"gpu\"]\n"
	nodes = "name,mac,ip,rack,groups,Asset tag,note\nn1,020000000001,10.5.1.1,3,gpu ib,it's $HOME,\"two\nlines\"\nn2,020000000002,10.5.1.2,4,,007,\n"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newSite gives the directory of a site of two nodes.
func newSite(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "site")
	write(t, dir, "cluster.toml", settings, "nodes.csv", nodes)
	return dir
}

// write takes a path and its text in turn.
func write(t *testing.T, dir string, pairs ...string) {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		path := filepath.Join(dir, pair[0])
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(pair[1]), 0o644))
	}
}

// serve writes the nodes' settings as apply does, and gives the fault in the overlays.
func serve(t *testing.T, dir string) (*racks.Site, error) {
	t.Helper()
	site, err := racks.Load(dir)
	must(t, err)
	must(t, os.MkdirAll(site.State.Dir, 0o755))
	must(t, site.State.Prepare())
	keys, err := secrets.Open(site)
	must(t, err)
	plan := services.Render(site, keys)
	must(t, keys.Save())
	for _, step := range plan.Steps {
		for _, file := range step.Files {
			if strings.HasPrefix(file.Path, site.State.NodeConf()) {
				write(t, "/", file.Path, string(file.Data))
			}
		}
	}
	return site, plan.Unrendered["overlays"]
}

func TestTemplatesGiveEachNodeItsValues(t *testing.T) {
	dir := newSite(t)
	write(t, dir, "overlays/all/templates/etc/a", `{{.Name}}.{{.Domain}} {{printf "%02d" .Rack}} {{join "," .Groups}} {{.Role}} {{.Column "Asset tag" | quote}}`+"\n"+
		`{{range .Addresses}}{{.Network}}={{.IP}}{{end}}{{if .InGroup "gpu"}} {{.Address "data"}}{{end}}`,
		"overlays/all/templates/etc/b", "{{.MAC}}\n", "overlays/n2/etc/b", "{{.MAC}}\n")
	site, err := serve(t, dir)
	must(t, err)
	got, err := os.ReadFile(site.State.NodeConf("rendered", "10.5.1"))
	must(t, err)
	const want = `@10.5.1.1 etc/a
+n1.cluster.internal 03 gpu,ib compute 'it'"'"'s $HOME'
=data=10.7.1.1 10.7.1.1
@10.5.1.1 etc/b
+02:00:00:00:00:01
@10.5.1.2 etc/a
+n2.cluster.internal 04  compute 007
`
	if string(got) != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestFaultsInOverlaysNameThePlace(t *testing.T) {
	const template, rules = "templates/etc/t", "overlay.toml"
	for _, test := range [][3]string{
		{template, "\n{{.Name", "etc/t:2: unclosed action"},
		{template, "\n\n{{.Asset}}", "etc/t:3: there is no value .Asset"},
		{template, `{{.Column "serial"}}`, "etc/t:1: for n1, nodes.csv has no column serial"},
		{template, `{{.Column "note"}}`, "etc/t:1: for n1, its note has a line break"},
		{template, `{{.Address "data"}}`, "etc/t:1: for n2, it has no address on a network data"},
		{template, "\n{{if .Rack}}{{range 9999999999}}{{end}}{{end}}", "etc/t:2: range goes over .Groups or .Addresses"},
		{template, `{{define "a"}}{{template "a"}}{{end}}{{template "a"}}`, "etc/t:1: a template cannot call another"},
		{template, strings.Repeat(`{{printf "%999999s" ""}}`, 5), "more than the limit of 4 MiB"},
		{template, "\xff\xfea\x00", "etc/t:1: a template is text"},
		{"templates/etc/f", "", "are both /etc/f"},
		{"templates/motd", "", "go under overlays/WHO/etc"},
		{"etc/ssh", "", "/etc/ssh cannot be both a file and a directory"},
		{"etc/hosts/x", "", "/etc/hosts cannot be both a file and a directory"},
		{"etc/a\tb", "", "control character"},
		{rules, "\n[/etc/f]", "overlay.toml:2: "},
		{rules, "restart = \"ntpd\"", "overlay.toml:1: restart is not a table for a path under /etc"},
		{rules, "[\"/etc/f\"]\nowner = 5\nmode = 640", "overlay.toml:3: mode must be octal digits in quotes"},
		{rules, "[\"/etc/f\"]\nrestarts = \"a\"", "overlay.toml:2: unknown setting restarts"},
		{rules, "[\"/etc/f\"]\nrestart = \"a; b\"", "overlay.toml:2: restart must name an rc script"},
		{rules, "[\"/etc/f\"]\nrestart = \"netif\"", "say boot = true"},
		{rules, "[\"/etc/f\"]\nowner = \"a:b\"", "owner must be one name or number"},
	} {
		dir := newSite(t)
		write(t, dir, "overlays/all/etc/f", "", "overlays/all/"+test[0], test[1])
		if _, err := serve(t, dir); err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("%s with %.40q: got %v, want %q", test[0], test[1], err, test[2])
		}
	}
}

func TestTemplatesHaveALimitForTheWholeSite(t *testing.T) {
	dir, many := newSite(t), "name,mac,ip\n"
	for i := 1; i <= 40; i++ {
		many += fmt.Sprintf("n%d,0200000000%02x,10.5.1.%[1]d\n", i, i)
	}
	write(t, dir, "nodes.csv", many, "overlays/all/templates/etc/t", strings.Repeat("x", 1<<20))
	if _, err := serve(t, dir); err == nil || !strings.Contains(err.Error(), "100000 files and 32 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestOverlaysThatReachNoNodeAreNamed(t *testing.T) {
	dir := newSite(t)
	for _, who := range []string{"all", "gpu", "n1", "gpus", "GPU", "@ib", "n2.cluster.internal", "rack3", "retired"} {
		write(t, dir, "overlays/"+who+"/etc/f", "")
	}
	write(t, dir, "overlays/gpu/overlay.toml", "\n[\"/etc/g\"]\nboot = true")
	site, err := serve(t, dir)
	must(t, err)
	got := strings.NewReplacer(dir+"/overlays/", "", " reaches no node, since the site has no group or node ", "|").Replace(strings.Join(nodeconf.Warnings(site), "\n"))
	const want = `gpu/overlay.toml:2: the overlay has no /etc/g, so that table does nothing
@ib|@ib; did you mean ib?
GPU|GPU; did you mean gpu?
gpus|gpus; did you mean gpu?
n2.cluster.internal|n2.cluster.internal; did you mean n2?
rack3|rack3; an overlay cannot be for a rack or a range, so give those nodes a group
retired|retired`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestWhichNodesAChangeLeavesBehind(t *testing.T) {
	for _, test := range []struct {
		want  string
		files []string
	}{
		{"", []string{"nodes.csv", nodes + "n3,020000000003,10.5.1.3\n"}},
		{"", []string{"nodes.csv", strings.Replace(nodes, "4,,", "4,spare,", 1)}},
		{"", []string{"overlays/all/etc/own", "hidden on both nodes"}},
		{"n1 push; n2 push; ", []string{"cluster.toml", settings + "[users.ada]\nuid = 5001\n"}},
		{"n1 push; ", []string{"cluster.toml", settings + "[[mounts]]\npath = \"/data\"\ngroups = [\"ib\"]\n"}},
		{"n1 push; ", []string{"overlays/gpu/etc/f", ""}},
		{"n2 push; ", []string{"nodes.csv", strings.Replace(nodes, "007", "008", 1)}},
		{"n1 push; ", []string{"overlays/gpu/overlay.toml", "[\"/etc/own\"]\nowner = \"www\""}},
		{"n1 [network]; ", []string{"cluster.toml", settings + "mtu = 9000\n"}},
		{"n2 push; n2 [network]; ", []string{"overlays/n2/etc/rc.conf", "ifconfig_em1=up\n"}},
		{"n2 push; ", []string{"overlays/n2/etc/rc.conf", "# ifconfig_em1=up\ncron_flags=-J9\n"}},
		{"n1 [overlay]; ", []string{"overlays/ib/etc/f", "", "overlays/ib/overlay.toml", "[\"/etc/f\"]\nboot = true"}},
		{"n1 [image]; ", []string{"cluster.toml", settings + "[groups.ib]\nimage = \"next\"\n"}},
		{"n1 [loader]; ", []string{"cluster.toml", settings + "[groups.ib]\nserial_port = 2\n"}},
		{"n1 push; n1 [role]; ", []string{"cluster.toml", settings + "[groups.ib]\nrole = \"login\"\n"}},
		{"n1 [disks]; ", []string{"cluster.toml", settings + "[groups.ib]\nlayout = \"big\"\n[layouts.big]\nversion = 1\npartitions = [{ mount = \"/var\", size = \"1G\" }]\n"}},
	} {
		dir := newSite(t)
		write(t, dir, "overlays/all/templates/etc/tag", `{{.Column "Asset tag"}}`, "overlays/all/etc/own", "", "overlays/gpu/etc/own", "", "overlays/n2/etc/own", "")
		stamps := func() map[string]nodeconf.Stamp {
			site, err := serve(t, dir)
			must(t, err)
			stamps, err := nodeconf.ReadStamps(site)
			must(t, err)
			return stamps
		}
		before := stamps()
		write(t, dir, test.files...)
		after, got := stamps(), ""
		for _, node := range []string{"n1", "n2"} {
			lag := after[node].Compare("SSH-2.0-OpenSSH_10.0 muster:" + before[node].Text + "\r\n")
			if lag.Push || !lag.Known {
				got += node + " push; "
			}
			if lag.Boot != nil {
				got += fmt.Sprint(node, " ", lag.Boot, "; ")
			}
		}
		if got != test.want {
			t.Errorf("%q: got %q, want %q", test.files, got, test.want)
		}
	}
}
