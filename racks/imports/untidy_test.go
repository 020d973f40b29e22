package imports

import (
	"cmp"
	"strings"
	"testing"
)

// summarize gives each row's cells by column, with its password, and apart from that all that the admin is told.
func summarize(t *testing.T, text string, pairs ...string) (rows, said string) {
	options := Options{Site: site}
	for _, pair := range pairs {
		rename, err := ParseRename(pair)
		if err != nil {
			t.Fatal(err)
		}
		options.Renames = append(options.Renames, rename)
	}
	file, err := Read("f", text, options)
	said = strings.Join(file.Notes, "\n")
	if err = cmp.Or(err, file.Table.Faults.Err()); err != nil {
		return "refused", said + "\n" + err.Error()
	}
	var lines []string
	for i, row := range file.Table.Rows {
		var cells []string
		for at, cell := range row.Cells {
			if cell != "" {
				cells = append(cells, file.Table.Columns[at]+"="+cell)
			}
		}
		if file.Passwords != nil && file.Passwords[i] != "" {
			cells = append(cells, "secret:"+file.Passwords[i])
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	return strings.NewReplacer("02:00:00:00:00:0", "M").Replace(strings.Join(lines, "; ")), said
}

// A sample's text has M1 for 02:00:00:00:00:01. Its passwords start with hunter.
type sample struct {
	text    string
	columns []string
	rows    string
	said    []string
}

func check(t *testing.T, samples map[string]sample) {
	macs := strings.NewReplacer("M1", "02:00:00:00:00:01", "M2", "02:00:00:00:00:02", "M3", "02:00:00:00:00:03")
	for name, s := range samples {
		rows, said := summarize(t, macs.Replace(s.text), s.columns...)
		if rows != s.rows || strings.Contains(said, "hunter") {
			t.Errorf("%s: got %s\nwant %s\n%s", name, rows, s.rows, said)
		}
		for _, want := range s.said {
			if !strings.Contains(said, want) {
				t.Errorf("%s: want %q in\n%s", name, want, said)
			}
		}
	}
}

type words = []string

func TestHeadings(t *testing.T) {
	check(t, map[string]sample{
		"a vendor's":          {"Server Name,MAC address (eth0),# of cores,Total Cores,iDRAC IP\nn1.lab,M1,x,8,10.6.0.1", nil, "name=n1 mac=M1 # of cores=x cores=8 bmc=10.6.0.1", words{"lose their domain"}},
		"the BMC's MAC":       {"BMC MAC,NIC1 MAC\nM1,M2", nil, "BMC MAC=M1 mac=M2", words{`column 1, "BMC MAC", is kept as it is`}},
		"only the BMC's MAC":  {"Serial,IPMI MAC\ns,M1", nil, "refused", words{"--column HEADING=mac"}},
		"two ports":           {"LAN1 MAC,LAN2 MAC\nM1,M2", nil, "refused", words{`f:1: say which MAC`, `"LAN1 MAC", "LAN2 MAC"`}},
		"two ports, chosen":   {"LAN1 MAC,LAN2 MAC\nM1,M2", words{"lan2 mac=MAC", "1=second mac"}, "second_mac=M1 mac=M2", words{"becomes mac (by --column)"}},
		"a port for PXE":      {"LAN1 MAC,PXE MAC\nM1,M2", nil, "LAN1 MAC=M1 mac=M2", nil},
		"ours goes first":     {"mac,LAN2 MAC,CPU Cores,cores\nM1,M2,64,60", nil, "mac=M1 LAN2 MAC=M2 CPU Cores=64 cores=60", nil},
		"--column before us":  {"MAC,Other\nM1,M2", words{"Other=mac"}, "mac=M2", words{`"MAC", is left out (--column makes column 2 mac)`}},
		"by number":           {"Delivery 7,,\na,b,c\n1,M1,3", words{"2=mac", "c="}, "a=1 mac=M1", nil},
		"a title":             {"LAN1 MAC,\nSerial,LAN1 MAC\ns,M1", nil, "Serial=s mac=M1", nil},
		"wrapped":             {"Order 7\n\"LAN1\nMAC\",\"CPU\nCores\"\nM1,8\n#M2", nil, "mac=M1 cores=8", words{"f:6: skipped"}},
		"no address":          {"mac,ip\nM1,10.5.0.9\nM2", nil, "mac=M1 ip=10.5.0.9; mac=M2", words{"no address for 1 of its nodes"}},
		"no header":           {"n1,M1,hunter1\nn2,TBD,hunter2\nn3,M3,hunter3", words{"2=mac"}, "refused", words{"f:1: the rows start here"}},
		"a workbook":          {"PK\x03\x04", nil, "refused", words{"save the sheet as CSV"}},
		"the BMC's user":      {"mac,IPMI User\nM1,ADMIN", nil, "mac=M1 IPMI User=ADMIN", words{"as power.user"}},
		"twice":               {"Host,Name,MAC\na,b,M1", nil, "refused", words{"columns 1 and 2 both mean", "--column 2="}},
		"a near miss":         {"mac,Core,CPUs\nM1,4,2", nil, "mac=M1 Core=4 CPUs=2", words{"if it means cores, give --column 2=cores", "--column 3=cores"}},
		"no such heading":     {"mac,a\nM1,1", words{"b=rack"}, "refused", words{`no column "b" for --column; it has "mac, a"`}},
		"no heading":          {"mac\nM1,7", words{"2=rack"}, "mac=M1 rack=7", nil},
		"another format's":    {"host a { hardware ethernet M1; fixed-address 192.0.2.1; }", words{"ip="}, "name=a mac=M1", words{`"ip", is left out`}},
		"addresses by values": {"mac,LAN1 IP,IB IP,Mgmt IP,Public IP,Gateway IP\nM1,10.5.0.9,10.7.0.9,10.9.0.9,192.0.2.9,10.5.0.1", nil, "mac=M1 ip=10.5.0.9 data_ip=10.7.0.9 bmc=10.9.0.9 Public IP=192.0.2.9 Gateway IP=10.5.0.1", words{"no network with 192.0.2.9"}},
	})
}

func TestNoRowIsDroppedInSilence(t *testing.T) {
	check(t, map[string]sample{
		"a name commented out": {"name,mac\n#1n,M1\nn2,M2\n# a remark", nil, "name=n2 mac=M2", words{"f:2: skipped a MAC in a comment"}},
		"text commented out":   {"asset,mac\n# 7,M1\n#A-8,M2", nil, "asset=#A-8 mac=M2", words{"f:2: skipped", "f:3: took the line as a row"}},
		"above the header":     {"\nn1,M1\nname,mac\nn2,M2", nil, "name=n2 mac=M2", words{"f:2: skipped a MAC above the header"}},
		"two files joined":     {"name,mac\nn1,M1\nname,mac\nn2,M2", nil, "name=n1 mac=M1; name=n2 mac=M2", words{"f:3: skipped the line: it repeats"}},
		"an open quote":        {"mac,size\nM1,\"19\nM2,19\"", nil, "refused", words{"f:2: a quote in column 2 is left open"}},
		"a second document":    {"nodes:\n  a: {network devices: {x: {hwaddr: 'M1'}}}\n---\nnodes:\n  b: {network devices: {x: {hwaddr: 'M2'}}}", nil, "name=a mac=M1", words{"f:5: skipped a MAC"}},
		"a switch's, as CSV":   {"VLAN\tMAC Address\tType\tPorts\n1\tM1\tSTATIC\tCPU\n1\tM2\tDYNAMIC\tGi1/0/2", nil, "mac=M2 switch_port=Gi1/0/2", words{"f:2: skipped"}},
		"an unknown switch":    {"VID MAC Address Interface Kind\n1 M1 0/9 Local\n1 M2 0/2 Dynamic", nil, "mac=M2 switch_port=0/2", words{"f:2: skipped", "f:3: warning: the layout"}},
	})
}

func TestEveryBadLineIsNamed(t *testing.T) {
	check(t, map[string]sample{
		"CSV":      {"mac,size\nM1,19\"\n#REF!,1\nM2,1,2", nil, "refused", words{"found 3 faults", "f:2:", "f:3:", "f:4:"}},
		"ethers":   {"M1 n1\nM2 N1.lab\nM3", nil, "refused", words{"f:2: N1 is also on line 1", "f:3:"}},
		"dhcpd":    {"host a { hardware ethernet M1 }\nhost b { hardware ethernet; }\n}", nil, "refused", words{"f:1:", "f:2:", "f:3:"}},
		"Warewulf": {"nodes:\n  a: {profiles: 1}\n  b: {network devices: {x: {hwaddr: 'M1'}, y: {hwaddr: 'M2'}}}", nil, "refused", words{"f:2:", "f:3:"}},
		"switch":   {"5 0200.000.0001 DYNAMIC Et1\n5 0200.000.0002 DYNAMIC Et2", nil, "refused", words{"f:1:", "f:2:"}},
	})
}

func TestPasswordsStayOutOfTheTableAndTheMessages(t *testing.T) {
	check(t, map[string]sample{
		"the BMC's":       {"mac,BMC PWD,Root Password,SNMP community\nM1,hunter1,hunter2,hunter3", nil, "mac=M1 secret:hunter1", words{`"Root Password", is left out`}},
		"unlabelled":      {"mac,Password\nM1,hunter1", nil, "mac=M1", words{"--column '2=bmc_password'"}},
		"labelled":        {"mac,Password\nM1,hunter1", words{"Password=BMC password"}, "mac=M1 secret:hunter1", nil},
		"left out":        {"mac,IPMI Password\nM1,hunter1", words{"bmc_password="}, "mac=M1", nil},
		"renamed":         {"mac,Password\nM1,hunter1", words{"Password=note"}, "refused", words{"every user can read"}},
		"only like one":   {"mac,Asset Key,Passed\nM1,k,yes", words{"2=asset"}, "mac=M1 asset=k Passed=yes", nil},
		"a missing cell":  {"mac,serial,IPMI Password\nM1,hunter1", nil, "refused", words{"f:2: the row has 2 cells and the header 3"}},
		"a bare comma":    {"mac,IPMI Password,serial\nM1,hunter,hunter1,\nM2,hunter,hunter2,s", nil, "refused", words{"f:2:", "f:3:"}},
		"in a remark":     {"mac,note,url\nM1,password: hunter1,https://a:hunter2@b", nil, "mac=M1", words{"left out the cell in column 2", "column 3"}},
		"with no header":  {"M1 ADMIN hunter1", nil, "refused", nil},
		"in a dhcpd.conf": {"key k { secret hunter1 }\nhost a { hardware ethernet M1; }", nil, "refused", words{"f:1: a ; is missing"}},
		"in bad YAML":     {"nodes:\n  a: {ipmi: hunter1}", nil, "refused", words{"f:2: Warewulf has keys with their values here"}},
	})
}

func TestAddressesOnOtherNetworks(t *testing.T) {
	host := func(name, mac, address string) string {
		return "host " + name + " { hardware ethernet " + mac + "; fixed-address " + address + "; }\n"
	}
	check(t, map[string]sample{
		"a host for each card": {host("n1-ib", "M2", "10.7.0.9") + host("n1", "M1", "10.5.0.9") + host("n1-ipmi", "M3", "10.9.0.9"), nil, "name=n1 mac=M1 ip=10.5.0.9 data_ip=10.7.0.9 bmc=10.9.0.9", nil},
		"a list":               {host("n1", "M1", "10.7.0.9, 10.5.0.9"), nil, "name=n1 mac=M1 ip=10.5.0.9 data_ip=10.7.0.9", nil},
		"not a node":           {host("printer", "M2", "192.0.2.9") + host("n1", "M1", "10.5.0.9"), nil, "name=n1 mac=M1 ip=10.5.0.9", words{"f:1: skipped printer"}},
		"not in its groups":    {host("n1", "M1", "10.5.0.9, 10.8.0.9"), nil, "name=n1 mac=M1 ip=10.5.0.9", words{"10.8.0.9 of n1: the node is in none of that network's groups"}},
		"a row for each card":  {"name,mac,ip,groups\nn1,M1,10.5.0.9,gpu\nn1,M2,10.8.0.9", nil, "name=n1 mac=M1 ip=10.5.0.9 groups=gpu fast_ip=10.8.0.9", words{"f:3: took 10.8.0.9"}},
		"its only address":     {"mac,ip\nM1,10.7.0.9", nil, "mac=M1 data_ip=10.7.0.9", words{"f:2: took 10.7.0.9 as the data_ip"}},
		"a slip":               {"mac,ip\nM1,10.50.0.9", nil, "refused", words{"f:2: 10.50.0.9 is not a host address"}},
	})
}

func TestWarewulfProfiles(t *testing.T) {
	const profiles = `nodeprofiles:
  a: {primary network: a, profiles: [b]}
  b: {primary network: b, profiles: [a]}
  default: {primary network: b, ipmi: {password: hunter1}}
  ib: {network devices: {a: {type: infiniband}}}
nodes:
  n1:
    network devices: {a: {hwaddr: 'M1'}, b: {hwaddr: 'M2'}}
`
	check(t, map[string]sample{
		"over those it names": {profiles + "    profiles: [a]", nil, "name=n1 mac=M1 groups=b a", nil},
		"the later one":       {profiles + "    profiles: [a, default]", nil, "name=n1 mac=M2 groups=b a", nil},
		"the node's own":      {profiles + "    profiles: [default]\n    primary network: a", nil, "name=n1 mac=M1", nil},
		"taken out":           {profiles + "    profiles: [~a, a]", nil, "name=n1 mac=M2 groups=b", nil},
		"a device's type":     {profiles + "    profiles: [ib]", nil, "name=n1 mac=M2 groups=ib", nil},
		"an early release":    {"WW_INTERNAL: 43\n" + profiles + "    ipmi ipaddr: 10.6.0.1", nil, "name=n1 mac=M2 bmc=10.6.0.1 secret:hunter1", nil},
		"a shared BMC": {profiles + "    profiles: [default]\n    ipmi: &i {ipaddr: 10.6.0.1}\n  n2: {ipmi: *i, network devices: {a: {hwaddr: 'M3'}}}",
			nil, "name=n1 mac=M2; name=n2 mac=M3", words{"left out the BMC of n1", "left out the BMC of n2"}},
		"a public primary": {"nodes:\n  n1:\n    network devices: {default: {hwaddr: 'M1', ipaddr: 10.7.0.9}, b: {hwaddr: 'M2', ipaddr: 10.5.0.9}}",
			nil, "name=n1 mac=M2 ip=10.5.0.9 data_ip=10.7.0.9", words{"boots from its device b"}},
	})
}
