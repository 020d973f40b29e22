package racks

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	dataNetwork = "[networks.data]\ncidr = '10.7.0.0/16'\ninterface = 'ix1'\n"
	twoNodes    = "name,mac,ip,groups,data_ip,bmc\nr03n07,020000000001,10.5.3.7,new,,\nr03n08,020000000002,10.5.3.8,old,,\n"
)

// siteWith writes a site with more tables in its cluster.toml.
func siteWith(t *testing.T, tables, nodes string) string {
	dir := newSite(t, "10.5.0.0/16", nodes)
	must(t, os.WriteFile(filepath.Join(dir, SettingsFile), []byte(fileText(t, dir, SettingsFile)+"\n"+tables), 0o644))
	return dir
}

func TestNamesAndAddressesOnEveryNetwork(t *testing.T) {
	site, err := Load(siteWith(t, dataNetwork+`head = '10.7.0.1'
[networks.bmc]
cidr = '172.16.0.0/20'
bmc = true
groups = ['new', 'odd']
[hosts]
fs1 = '10.5.0.2'
fs1-data = '10.7.0.2'
licences = '192.0.2.9'
`, twoNodes+"odd,020000000003,10.5.0.9,odd,10.7.200.1,https://172.16.9.9/redfish/v1/Systems/1\n"))
	must(t, err)
	var got []string
	for line := range strings.Lines(string(site.HostLines())) {
		got = append(got, strings.Join(strings.Fields(line)[:2], " "))
	}
	const want = "10.5.0.1 head,10.5.3.7 r03n07,10.5.3.8 r03n08,10.5.0.9 odd,10.7.0.1 head-data,172.16.3.7 r03n07-bmc,10.7.3.7 r03n07-data," +
		"10.7.3.8 r03n08-data,172.16.9.9 odd-bmc,10.7.200.1 odd-data,10.5.0.2 fs1,10.7.0.2 fs1-data,192.0.2.9 licences"
	if strings.Join(got, ",") != want {
		t.Errorf("got %q", got)
	}
	for i, want := range []string{"172.16.3.7", "", "https://172.16.9.9/redfish/v1/Systems/1"} {
		if node := site.Nodes[i]; node.Power.BMC != want || len(node.Profile.Links) != 1 {
			t.Errorf("%s has the BMC %q and the links %v", node.Name, node.Power.BMC, node.Profile.Links)
		}
	}
}

func TestEachGroupGetsItsOwnCards(t *testing.T) {
	site, err := Load(siteWith(t, `[networks.a]
cidr = '10.8.0.0/16'
vlan = 7
[networks.data]
cidr = '10.7.0.0/16'
lagg = ['ix0', 'ix1']
interfaces = { old = 'em1' }
`, twoNodes))
	must(t, err)
	for i, want := range []string{"data [ix0 ix1] lacp;a [] ;", "data [em1] ;a [] ;"} {
		got := ""
		for _, link := range site.Nodes[i].Profile.Links {
			got += fmt.Sprintf("%s %v %s;", link.Name, link.Cards, link.LaggProtocol)
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNewNodesAvoidOtherMachines(t *testing.T) {
	dir := siteWith(t, dataNetwork+"[hosts]\nfs1 = '10.5.0.2'\nfs1-data = '10.7.0.3'\nr01n01 = '192.0.2.1'\n", header)
	must(t, importText(dir, "name,mac\nspare,020000000001\n,020000000002\n"))
	if text := fileText(t, dir, NodesFile); !strings.Contains(text, "spare,02:00:00:00:00:01,10.5.0.4,") || !strings.Contains(text, "r01n02,") {
		t.Errorf("got\n%s", text)
	}
}

func TestClashesAreRefusedWithThePlace(t *testing.T) {
	const (
		other   = "[networks.b]\ncidr = '10.8.0.0/16'\n"
		storage = "[groups.new]\nrole = 'storage'\n"
	)
	for _, c := range []struct{ tables, node, want string }{
		{"[networks.b]\ncidr = '10.5.128.0/17'\nvlan = 2", "", "[networks.b]: 10.5.128.0/17 overlaps network.cidr, 10.5.0.0/16"},
		{dataNetwork + "[networks.e]\ncidr = '10.6.0.0/15'\nvlan = 2", "", "[networks.e]: 10.6.0.0/15 overlaps networks.data.cidr"},
		{"[networks.b]\nvlan = 2", "", "[networks.b]: cidr must be an IPv4 network"},
		{"[networks.B_1]\ncidr = '10.8.0.0/16'\nvlan = 2", "", "[networks.B_1]: a network's name"},
		{other, "", "it needs an interface"},
		{other + "interface = 'ix1.100'", "", "a VLAN's number goes in vlan"},
		{other + "interface = 'ix1; reboot'", "", "is not the name of a card"},
		{other + "lagg = ['ix0', 'ix0']", "", "lagg names ix0 twice"},
		{other + "lagg = ['ix0']\ninterface = 'ix1'", "", "not both"},
		{other + "vlan = 4095", "", "vlan 4095 is not from 1 to 4094"},
		{other + "vlan = 2\nmtu = 9000", "", "nodes.csv:2: r03n07: [networks.b] is a VLAN on the card that it boots from"},
		{other + "vlan = 2\nhead = '10.5.0.1'", "", "head (10.5.0.1) must be a host address of 10.8.0.0/16"},
		{other + "vlan = 2\ngateway = '10.8.3.7'", "", "r03n07: networks.b.gateway in cluster.toml has the address 10.8.3.7"},
		{dataNetwork + "gateway = '10.7.0.1'\n" + other + "vlan = 2\ngateway = '10.8.0.1'", "", "both have a gateway"},
		{other + "bmc = true\nmtu = 9000", "", "no card on a network of BMCs"},
		{other + "interfaces = { new = 'ix1' }", "", "nodes.csv:3: r03n08: [networks.b] names no card for its groups"},
		{dataNetwork + other + "interface = 'ix1'", "", "nodes.csv:2: r03n07: [networks.b] and [networks.data] both use ix1"},
		{dataNetwork + other + "lagg = ['ix0', 'ix1']\nvlan = 2", "", "share a card"},
		{dataNetwork + other + "interface = 'ix1'\nvlan = 2\nmtu = 9000", "", "a VLAN cannot have a larger MTU"},
		{"[networks.b]\ncidr = '10.8.0.0/24'\nvlan = 2", "", "nodes.csv:2: r03n07: 10.5.3.7 has no counterpart in networks.b.cidr"},
		{dataNetwork, "x,020000000003,10.5.0.9,,10.7.3.7", "nodes.csv:4: x cannot have the address 10.7.3.7: r03n07"},
		{dataNetwork, "x,020000000003,10.5.0.9,,10.9.0.1", `nodes.csv:4: x: data_ip "10.9.0.1" is not a host address of 10.7.0.0/16`},
		{dataNetwork + "groups = ['new']", "x,020000000003,10.5.0.9,,10.7.0.9", "nodes.csv:4: x: it has a data_ip, but is in none"},
		{dataNetwork, "r03n07-data,020000000003,10.5.0.9", "nodes.csv:2: r03n07: its name on another network is that of the node r03n07-data"},
		{dataNetwork + "head = '10.7.3.8'", "", "nodes.csv:3: r03n08: networks.data.head in cluster.toml has the address 10.7.3.8"},
		{dataNetwork + "[hosts]\nfs1 = '10.7.3.7'", "", "nodes.csv:2: r03n07: hosts.fs1 in cluster.toml has the address 10.7.3.7"},
		{"[hosts]\nfs1 = '10.5.3.8'", "", "nodes.csv:3: r03n08: hosts.fs1 in cluster.toml has the address 10.5.3.8"},
		{"[hosts]\nr03n07 = '10.5.0.2'", "", "hosts.r03n07 in cluster.toml has the name"},
		{"[hosts]\nhead = '10.5.0.2'", "", "hosts.head: that is the head's name"},
		{"[hosts]\nfs1 = '10.5.255.255'", "", "hosts.fs1: 10.5.255.255 is not a host address"},
		{"[hosts]\nfs1 = ''", "", "hosts.fs1: "},
		{"[hosts]\n'a b' = '10.5.0.2'", "", "is not a host name"},
		{"[[mounts]]\npath = '/x'\nnetwork = 'data'", "", `mount 2: network "data" is not`},
		{dataNetwork + "[[mounts]]\npath = '/x'\nnetwork = 'data'", "", "mount 2: the head is not on the network data"},
		{dataNetwork + "[[mounts]]\npath = '/x'\nsource = 'fs1:/x'\nnetwork = 'data'", "", "mount 2: fs1 is not on the network data"},
		{"[groups.new]\nrole = 'gateway'", "", `[groups.new]: role "gateway" is not compute, login or storage`},
		{storage + "[groups.old]\nrole = 'login'", "x,020000000003,10.5.0.9,new old", "nodes.csv:4: x: @new makes it a storage node, and @old a login node"},
		{"[groups.new]\npools = ['tank']", "", `pools and disks need role = "storage"`},
		{storage + "pools = ['-f']", "", "is not the name of a ZFS pool"},
		{storage + "disks = { '/usr/data' = '/dev/da1' }", "", "/usr belongs to the image"},
		{storage + "disks = { '/data' = '/da1' }", "", "is not a device"},
	} {
		_, err := Load(siteWith(t, c.tables+"\n", twoNodes+c.node+"\n"))
		wantError(t, err, c.want)
	}
}

func TestMountsFollowTheNetworkAndTheStorageNode(t *testing.T) {
	site, err := Load(siteWith(t, dataNetwork+`groups = ['new', 'store']
[groups.store]
role = 'storage'
[[mounts]]
path = '/projects'
source = 'store1:/tank/projects'
network = 'data'
`, twoNodes+"store1,020000000003,10.5.0.9,store\n"))
	must(t, err)
	for i, want := range []string{"10.5.0.1 store1-data ", "10.5.0.1 store1 ", "10.5.0.1 "} {
		got, profile := "", site.Nodes[i].Profile
		for _, mount := range profile.Mounts {
			got += site.ServerOf(mount, profile.Networks) + " "
		}
		if got != want {
			t.Errorf("%s mounts from %q, want %q", site.Nodes[i].Name, got, want)
		}
	}
	if exports, clients := site.ExportsOf(site.Nodes[2]), Fold(site.ClientsOf(site.Nodes[2:])); len(exports) != 1 || clients != "r03n[07-08]" {
		t.Errorf("store1 exports %v to %s", exports, clients)
	}
}
