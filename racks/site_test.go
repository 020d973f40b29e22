package racks

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

const header = "name,mac,ip,rack,unit,cores,groups\n"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

// newSite writes a site on the network, with nodes as its nodes.csv.
func newSite(t testing.TB, network, nodes string) string {
	dir := filepath.Join(t.TempDir(), "site")
	must(t, Init(dir, Plan{Name: "test", Network: network, Head: "10.5.0.1", HeadName: "head"}))
	must(t, os.WriteFile(filepath.Join(dir, NodesFile), []byte(nodes), 0o644))
	return dir
}

func fileText(t testing.TB, dir, name string) string {
	data, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	return string(data)
}

func importText(dir, text string) error {
	return Edit(dir, func(site *Site) error {
		table, err := ReadTable("in.csv", text)
		if err == nil {
			_, err = site.Import(table, 0)
		}
		return err
	})
}

func TestMACSpellings(t *testing.T) {
	for _, text := range []string{"02:AB:00:00:00:01", "02-ab-00-00-00-01", "02ab00000001", "02ab.0000.0001", "2:ab:0:0:0:1", "02ab00-000001", "02AB-0000-0001", " 02 ab 00 00 00 01 "} {
		if mac, err := ParseMAC(text); err != nil || mac.String() != "02:ab:00:00:00:01" {
			t.Errorf("%q gives %v, %v", text, mac, err)
		}
	}
	for _, text := range []string{"", "2ab00000001", "02ab0000000102", "02:ab:00:00:00", "02:ab:00:00:00:0g", "2.05E+10", "ff:ff:ff:ff:ff:ff", "01:00:5e:00:00:01", "000000000000"} {
		if mac, err := ParseMAC(text); err == nil {
			t.Errorf("%q gives %v", text, mac)
		}
	}
}

func TestSpreadsheetNumbers(t *testing.T) {
	for text, want := range map[string]int{"16": 16, "16.0": 16, "16,00": 16, "1.6E+01": 16, "1,60E+01": 16, "1E+00": 1, "1.65E+01": 0, "1E+99": 0, "0.0": 0, "1,000": 0} {
		if count, err := parseCount("cores", text, maxCores); count != want || (err == nil) != (want > 0) {
			t.Errorf("%q gives %d, %v", text, count, err)
		}
	}
}

func TestHandEditedFaultsNameTheLine(t *testing.T) {
	for row, want := range map[string]string{
		"b,02-00-00-00-00-01,10.5.1.2":     "b cannot have the MAC 02:00:00:00:00:01: a (",
		"A,020000000002,10.5.1.2":          "two nodes are named a: the other is at ",
		"b,020000000002,10.5.1.1":          "b cannot have the address 10.5.1.1",
		"b,020000000002,10.6.1.1":          "b: 10.6.1.1 is not a host address",
		"b,020000000002,10.5.255.255":      "b: 10.5.255.255 is not a host address",
		"b,020000000002,10.5.0.1":          "b: 10.5.0.1 is the head's address",
		"b,020000000002,::1":               `"::1" is not an IPv4 address`,
		"b,020000000002":                   "the name or the address is missing",
		"b,,10.5.1.2":                      "the MAC is missing",
		"b_1,020000000002,10.5.1.2":        `"b_1" is not a host name`,
		"12h,020000000002,10.5.1.2":        `"12h" cannot name a host`,
		"global,020000000002,10.5.1.2":     `"global" cannot name a host`,
		"b,020000000002,10.5.1.2,x":        `rack "x" is not a whole number`,
		"b,020000000002,10.5.1.2,,,1.000":  `cores "1.000" is not a whole number`,
		"b,020000000002,10.5.1.2,,,,rack2": `"rack2" cannot name a group`,
		"b,020000000002,10.5.1.2,,,,$(x)":  `"$(x)" cannot name a group`,
		"b,020000000002,10.5.1.2,,,,,more": `"more" is in column 8`,
		"#REF!,020000000002,10.5.1.2":      "#REF!",
		`"b,020000000002,10.5.1.2`:         "extraneous or missing",
	} {
		_, err := Load(newSite(t, "10.5.0.0/16", header+"a,020000000001,10.5.1.1,1,4\n"+row+"\n"))
		wantError(t, err, "nodes.csv:3: ")
		wantError(t, err, want)
	}
}

func TestACommandCanMendAClash(t *testing.T) {
	dir := newSite(t, "10.5.0.0/16", header+"a,020000000001,10.5.1.1\nb,020000000001,10.5.1.2\n")
	must(t, Edit(dir, func(site *Site) error { return site.SetCell(site.Nodes[1:], "mac", "020000000002") }))
	_, err := Load(dir)
	must(t, err)
}

func TestRewriteKeepsCommentsAndColumns(t *testing.T) {
	dir := newSite(t, "10.5.0.0/16", "\ufeff# ours, with MAC and all\r\nMAC;Name;IP;Asset Tag\r\n# \"first\r\n02-AB-00-00-00-01;a;10.5.1.1;Ü-1\r\n# second\r\n02ab00000002;b;10.5.1.2;\r\n# last\r\n")
	must(t, Edit(dir, func(site *Site) error { site.Remove(site.Nodes[1:]); return nil }))
	want := "# ours, with MAC and all\nname,mac,ip,rack,unit,cores,groups,Asset Tag\n# \"first\na,02:ab:00:00:00:01,10.5.1.1,,,,,Ü-1\n# second\n# last\n"
	if got := fileText(t, dir, NodesFile); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestNamesAndAddresses(t *testing.T) {
	const rows = "name,mac,rack,ip\n,020000000001,3\nr03n01,020000000002\nspare,020000000003\nx,020000000004,,10.5.0.2\n"
	for network, want := range map[string]string{
		"10.5.0.0/16": "r03n02=10.5.3.2 r03n01=10.5.3.1 spare=10.5.0.3 x=10.5.0.2 ",
		"10.5.0.0/24": "r03n02=10.5.0.3 r03n01=10.5.0.4 spare=10.5.0.5 x=10.5.0.2 ",
	} {
		dir := newSite(t, network, header)
		must(t, importText(dir, rows))
		site, err := Load(dir)
		must(t, err)
		got := ""
		for _, node := range site.Nodes {
			got += fmt.Sprintf("%s=%s ", node.Name, node.IP)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", network, got, want)
		}
	}
	wantError(t, importText(newSite(t, "10.5.0.0/30", header), "mac\n020000000001\n020000000002\n"), "in.csv:3: no address is left")
}

func TestTwentyAddsAtOnceAreAllKept(t *testing.T) {
	dir := newSite(t, "10.5.0.0/16", header)
	var adds sync.WaitGroup
	for i := range 20 {
		adds.Go(func() {
			if err := importText(dir, fmt.Sprintf("mac\n0200000001%02x\n", i)); err != nil {
				t.Error(err)
			}
		})
	}
	adds.Wait()
	site, err := Load(dir)
	must(t, err)
	if got := Fold(site.Nodes); got != "r01n[01-20]" {
		t.Errorf("got %s", got)
	}
}

func TestLimits(t *testing.T) {
	dir := newSite(t, "10.5.0.0/16", header)
	wantError(t, importText(dir, "mac\n"+strings.Repeat("020000000001\n", MaxNodes+1)), "limit of 100000 nodes")
	wantError(t, importText(dir, "mac,note\n020000000001,"+strings.Repeat("x", 5000)), "longer than 4096 bytes")
	_, err := ReadText("/dev/zero")
	wantError(t, err, "limit of 32 MiB")
}

func TestFormatOneOpensWhole(t *testing.T) {
	site, err := Load("testdata/v1")
	must(t, err)
	if got := string(site.encode(site.Nodes, true)); got != fileText(t, "testdata/v1", NodesFile) {
		t.Errorf("the nodes read back as\n%s", got)
	}
	got := ""
	for _, node := range site.Nodes {
		got += fmt.Sprintln(node.Name, node.Image, node.Profile.LayoutName, node.RootServer, len(node.Profile.Mounts) == 2, node.Get("Serial No"))
	}
	if want := "r01n01 14.3-b small 10.5.0.1 true =A, \"B\"\nr02n01 15.1-b default 10.5.0.2 false \nspare 15.1-a default 10.5.0.1 false \n"; got != want {
		t.Errorf("got\n%s", got)
	}
	wantError(t, site.useSettings("format = 2\nnovel = true\n"), "format 2 is from a later muster")
}

func TestSettingsKeepTheirComments(t *testing.T) {
	const start = "format = 1\nname = 'x' # ours\n[network]\ncidr = '10.5.0.0/16'\nhead = '10.5.0.1'\n"
	site := &Site{}
	must(t, site.useSettings(start+"[boot] # why\nimage = 'a' # old\n[users.gone]\n# note\nuid = 1001\n[groups.g]"))
	must(t, site.SetSetting([]string{"boot"}, "image", "b"))
	must(t, site.SetSetting([]string{"groups", "g"}, "image", "c"))
	must(t, site.SetSetting([]string{"groups", "x.y"}, "image", "d"))
	must(t, site.SetSetting([]string{"users"}, "gone", nil))
	if want := start + "[boot] # why\nimage = \"b\" # old\n# note\n[groups.g]\nimage = \"c\"\n\n[groups.\"x.y\"]\nimage = \"d\"\n"; site.settingsText != want {
		t.Errorf("got\n%s", site.settingsText)
	}
}
