package racks_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"muster/racks"
)

func loadRacks(t *testing.T, settings, rows string) (*racks.Site, error) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{
		racks.SettingsFile: "format = 1\nname = \"c\"\n[network]\ncidr = \"10.5.0.0/16\"\nhead = \"10.5.0.1\"\n" +
			"[controllers.p1]\nmodel = \"vpc\"\naddress = \"ts1:7001\"\nrack = 1\nunit = 12\n" + settings,
		racks.NodesFile: "name,mac,ip,rack,unit,height,outlet,bmc,console\nn1,020000000001,10.5.1.1,1,4,2,p1:3,bmc1,ts1:7002\n" + rows,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return racks.Load(dir)
}

func TestRackItemRefusals(t *testing.T) {
	const n2 = "n2,020000000002,10.5.1.2,"
	for _, c := range []struct{ settings, rows, want string }{
		{"", n2 + "1,5", "nodes.csv:3) cannot have unit 5 of rack 1: n1 ("},
		{"", n2 + "1,11,2", "cannot have unit 12 of rack 1: the controller p1"},
		{"", n2 + "1,6,,p1:03", "cannot have the outlet p1:3: n1"},
		{"", n2 + "1,6,,p2:1", "no [controllers.p2]"},
		{"", n2 + "1,6,,p1", "not CONTROLLER:OUTLET"},
		{"", n2 + "1,6,,,BMC1", "cannot have the BMC bmc1: n1"},
		{"", n2 + "1,6,,,10.6.1.300", "host name or IPv4 address"},
		{"", n2 + "1,6,,,https://bmc2/redfish/v1/Chassis/1", "https://HOST or"},
		{"", n2 + "1,6,,,https://BMC2/redfish/v1/\nn3,020000000003,10.5.1.3,1,7,,,https://bmc2", "cannot have the BMC https://bmc2: n2"},
		{"", n2 + "1,6,,,https://bmc2/redfish/v1/Systems/1\nn3,020000000003,10.5.1.3,1,7,,,https://bmc2", "cannot have the BMC https://bmc2: n3"},
		{"[power]\nfirmware = \"efi\"", "", `"efi" is neither uefi nor bios`},
		{"[power]\nbmc_timeout = \"0s\"", "", "power.bmc_timeout must be at least 1s"},
		{"", n2 + "1,6,,,-oops", "host name or IPv4 address"},
		{"", n2 + "1,6,,,https://root:hunter2@bmc2/redfish/v1/Systems/1", "muster power password"},
		{"", n2 + "1,6,,,,ts1:7001", "cannot have the port ts1:7001: the controller p1"},
		{"", n2 + "1,6,,,,ts1:70000", "neither HOST:PORT"},
		{"", n2 + "1,99,2", "reaches unit 100"},
		{"[racks.1]\nheight = 10", "", "reaches unit 12, but rack 1 has 10"},
		{"[racks.one]", "", "named by its number"},
		{"[[equipment]]\nlabel = \"KVM\"\nrack = 1\nunit = 2\nheight = 3", "", `cannot have unit 4 of rack 1: "KVM"`},
		{"[[equipment]]\nlabel = \"KVM\"\nrack = 1\noutlet = \"p1:3\"", "", `cannot have the outlet p1:3: "KVM"`},
		{"[[equipment]]\nlabel = \"\\u001b[2J\"\nrack = 1", "", "needs a label"},
		{"[controllers.p2]\nmodel = \"vpc\"\naddress = \"reboot |&\"", "", "neither HOST:PORT"},
		{"[power]\npassword = \"hunter2\"", "", "unknown setting power.password"},
		{"[power]\nstagger = \"2\"", "", "not a length of time"},
		{"[power]\nstagger = 2", "", "cluster.toml"},
		{"[power]\nbatch = 0", "", "power.batch"},
	} {
		_, err := loadRacks(t, c.settings, c.rows)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q %q: got %v, want %q", c.settings, c.rows, err, c.want)
		}
	}
}

func TestNeighboursAndTwoSupplies(t *testing.T) {
	site, err := loadRacks(t, "", `n2,020000000002,10.5.1.2,1,6,6,"p1:04, p1:5",,/dev/cuaU0`)
	if err != nil {
		t.Fatal(err)
	}
	if node := site.Nodes[1]; node.Get("outlet") != "p1:4 p1:5" || node.Place().Top() != 11 {
		t.Errorf("outlets %q, top %d", node.Get("outlet"), node.Place().Top())
	}
}
