package imports

import (
	"cmp"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"muster/racks"
)

// site has a network for data and one for BMCs.
var site = &racks.Site{Columns: racks.BaseColumns, Settings: racks.Settings{
	Network: racks.Network{CIDR: netip.MustParsePrefix("10.5.0.0/16"), Domain: "test"},
	Networks: map[string]racks.ExtraNetwork{
		"data": {CIDR: netip.MustParsePrefix("10.7.0.0/16")},
		"fast": {CIDR: netip.MustParsePrefix("10.8.0.0/16"), Groups: []string{"gpu"}},
		"ipmi": {CIDR: netip.MustParsePrefix("10.9.0.0/16"), BMC: true},
	},
}}

var aboutALine = regexp.MustCompile(`^f:\d`)

// describe gives a line for each row and then the notes about lines, or else the error.
func describe(text string) string {
	file, err := Read("f", text, Options{Site: site})
	if err = cmp.Or(err, file.Table.Faults.Err()); err != nil {
		return "error " + err.Error()
	}
	var lines []string
	for _, row := range file.Table.Rows {
		lines = append(lines, fmt.Sprintf("%d %s", row.Line, strings.Join(row.Cells, "|")))
	}
	notes := slices.DeleteFunc(file.Notes, func(note string) bool { return !aboutALine.MatchString(note) })
	return strings.Join(append(lines, notes...), "\n")
}

func readFile(t testing.TB, path string) string {
	text, err := racks.ReadText(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func samples(t testing.TB) (files []string) {
	expected, err := filepath.Glob("testdata/*.want")
	if err != nil || len(expected) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	for _, file := range expected {
		files = append(files, strings.TrimSuffix(file, ".want"))
	}
	return files
}

func TestSamplesHoweverTheyWereSaved(t *testing.T) {
	for _, file := range samples(t) {
		clean, want := readFile(t, file), strings.TrimSpace(readFile(t, file+".want"))
		for saved, text := range map[string]string{
			"clean":            clean,
			"on Windows":       strings.ReplaceAll(clean, "\n", "\r\n"),
			"on an old Mac":    strings.ReplaceAll(clean, "\n", "\r"),
			"with end spaces":  strings.ReplaceAll(clean, "\n", "  \n"),
			"no final newline": strings.TrimSuffix(clean, "\n"),
		} {
			if got := describe(text); got != want {
				t.Errorf("%s, %s:\n%s\nwant:\n%s", file, saved, got, want)
			}
		}
	}
}

func TestSmallCases(t *testing.T) {
	const ethernet = "hardware ethernet 2:0:0:0:0:1"
	for _, c := range []struct{ text, want string }{
		{"name,mac,note\nn1,020000000001,host a {\n", "2 n1|020000000001|host a {"},
		{"0200.0000.0001\n0200.0000.0002\n", "1 0200.0000.0001||\n2 0200.0000.0002||"},
		{"2:0:0:0:0:1 static\n2:0:0:0:0:2 gi1\n", "1 2:0:0:0:0:1|static|\n2 2:0:0:0:0:2|gi1|"},
		{"group { host a { " + ethernet + "; } }", "1 a|2:0:0:0:0:1|"},
		{"5 0200.0000.0001 DYNAMIC Et1\n", "1 02:00:00:00:00:01|Et1\nf:1: warning:"},
		{"020000-000001 A1\n", "1 02:00:00:00:00:01|A1\nf:1: warning:"},
		{"Vlan Mac Address Port Type\n5 02:00:00:00:00:01 7 dynamic\n", "2 02:00:00:00:00:01|7\nf:2: warning:"},
		{" --More-- \b\b\b\x1b[K5 0200.0000.0001 DYNAMIC Et1\n", "1 02:00:00:00:00:01|Et1\nf:1: warning:"},
		{"5 0200.0000.0001 dynamic ip,ipx\n    TenGigabitEthernet1/1\n", "1 02:00:00:00:00:01|TenGigabitEthernet1/1\nf:1: warning:"},

		{"\n", "error f: the file is empty"},
		{"rack;mac\n1;020000000001\n#REF!;020000000002\n", `error f:3: the row starts with the spreadsheet error #REF!`},
		{"rack,mac\n#N/A,020000000001\n1,020000000002\n", `error f:2: the row starts with the spreadsheet error #N/A`},
		{"Name,Mellanox MAC,Port\nn1,02:00:00:00:00:01,Gi7\n", "error f: no header line"},
		{"dear admin,\nthe nodes have come\n", "error f: no header line"},
		{"2:0:0:0:0:1 n1\n2:0:0:0:0:2\n", "error f:2: the line is not a MAC and one host"},
		{"2:0:0:0:0:1 n1 10.5.0.9\n", "error f:1:"},
		{"host a {\n" + ethernet + "\nfixed-address 10.5.0.9; }", "error f:2: a ; is missing"},
		{"host a {\nfilename \"x\"\n" + ethernet + "; }", "error f:2: a ; is missing"},
		{"host a { " + ethernet + " }", "error f:1: a ; is missing"},
		{"authoritative\nhost a { " + ethernet + "; }", "error f:1: a ; is missing"},
		{"host a { " + ethernet + ";\n" + ethernet + "; }", "error f:2: host a has a second hardware"},
		{"host a { " + ethernet + ";\nhost b { }", "error f:1: the { of host a is not closed"},
		{"group {\nhost a { " + ethernet + "; }", "error f:1: a { is not closed"},
		{"host a { }\n}", "error f:2: a } has no {"},
		{"hots a {\n" + ethernet + "; }", "error f:2: a hardware statement is outside"},
		{"host a {\nfilename \"x;\n}", "error f:2: a quote is not closed"},
		{"nodes:\n  n1:\n\tx: y\n", "error f: as Warewulf's nodes.conf: yaml: line 3"},
		{"nodes:\n  n1:\n    profiles: 7\n", "error f:3: Warewulf has a list here"},
		{"nodes:\n  - n1\n", "error f:2: nodes must map"},
		{"nodes:\n  n1:\n    network devices: {a: {hwaddr: x}, b: {hwaddr: y}}\n", `error f:2: node n1: set "primary network" to the one of a, b`},
		{"5 0200.0000.0001 DYNAMIC Et1\n5 0200.000.0002 DYNAMIC Et2\n", `error f:2: "0200.000.0002" is not a MAC`},
		{strings.Repeat("2:0:0:0:0:1\n", racks.MaxNodes+1), "error f:100001: more than the limit"},
	} {
		got, _, _ := strings.Cut(describe(c.text), " the layout of this MAC table")
		if got != c.want && (!strings.HasPrefix(c.want, "error") || !strings.HasPrefix(got, c.want)) {
			t.Errorf("%.100q gave\n%.200s\nwant\n%s", c.text, got, c.want)
		}
	}
}

// These files are from real sites and switches, and are kept outside the repository.
func TestSharedData(t *testing.T) {
	const dir = "../../../shared/data/"
	if _, err := os.Stat(dir); err != nil {
		t.Skip("there is no ../shared/data beside this clone")
	}
	for file, want := range map[string]string{
		"imports/dhcpd.conf":            "r03n01 2:5:0:0:3:1 10.5.3.1 r03n02 02:05:00:00:03:0A 10.5.3.2",
		"imports/ethers":                "02:05:00:00:04:01 r04n01 2:5:0:0:4:2 r04n02",
		"switch-tables/cisco-ios-a.txt": "",
		"switch-tables/cisco-ios-b.txt": "30:a3:30:a3:5a:b8 Po3 30:a3:30:a3:4d:54 Te1/21 30:a3:30:a3:a1:c3 Te1/30",
		"switch-tables/cisco-nxos.txt":  "00:0e:00:0e:00:0e Po10",
		"switch-tables/arista-eos.txt": "00:12:36:94:03:ec Et7 00:1c:82:20:17:8f Et8 00:1c:82:2b:03:3e Et11 00:1c:73:13:a3:de Et32 " +
			"00:1c:82:24:36:d7 Po2 00:1c:82:21:07:b9 Po6 00:1c:82:2f:6b:22 Po7 00:1c:82:20:40:fa Po8",
	} {
		read, err := Read(file, readFile(t, dir+file), Options{Site: site})
		if err != nil {
			t.Fatal(err)
		}
		var cells []string
		for _, row := range read.Table.Rows {
			cells = append(cells, strings.Fields(strings.Join(row.Cells, " "))...)
		}
		if got := strings.Join(cells, " "); got != want {
			t.Errorf("%s gave %s; want %s", file, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, file := range samples(f) {
		f.Add(readFile(f, file))
	}
	f.Add("Delivery;;\nRack;MAC Address;Name\n2;0200.0000.0001;\"n1\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Read("f", text, Options{Site: site})
		table := file.Table
		if err != nil {
			if !strings.Contains(err.Error(), "f:") {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		for _, row := range table.Rows {
			if row.Line < 1 || row.Line > len(text) || len(row.Cells) > len(table.Columns) {
				t.Fatalf("row %+v does not fit columns %q", row, table.Columns)
			}
		}
	})
}
