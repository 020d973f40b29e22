package racks

import (
	"flag"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

func TestAnyTextSurvivesTheFile(t *testing.T) {
	must(t, flag.Set("rapid.seed", "1"))
	text := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.SampledFrom([]rune("=+-@'\",;#\t\n\r a"))))
	rapid.Check(t, func(t *rapid.T) {
		site := &Site{Columns: append(slices.Clone(BaseColumns), "note")}
		for i := range rapid.IntRange(0, 8).Draw(t, "nodes") {
			node := &Node{Name: fmt.Sprint("n", i), MAC: MAC{2, 0, 0, 0, 0, byte(i)}, IP: netip.AddrFrom4([4]byte{10, 5, 1, byte(i)})}
			node.Cores = rapid.IntRange(0, maxCores).Draw(t, "cores")
			if note := strings.ReplaceAll(text.Draw(t, "note"), string(unicode.ReplacementChar), ""); node.Set("note", note) != nil {
				t.Fatalf("%q is refused", note)
			}
			site.Nodes = append(site.Nodes, node)
		}
		table, err := ReadTable("nodes.csv", string(site.CSV(site.Nodes)))
		if err != nil || len(table.Rows) != len(site.Nodes) {
			t.Fatalf("%v reading\n%s", err, site.CSV(site.Nodes))
		}
		for i, row := range table.Rows {
			node, err := table.node(row)
			if err != nil {
				t.Fatal(err)
			}
			for _, column := range site.Columns {
				if node.Get(column) != site.Nodes[i].Get(column) {
					t.Fatalf("%q reads back as %q", site.Nodes[i].Get(column), node.Get(column))
				}
			}
		}
	})
}

// Whatever is accepted must be written so that it reads back the same.
func FuzzNodesFile(f *testing.F) {
	f.Add(fileText(f, "testdata/v1", NodesFile))
	f.Add("Title\n;;\nMAC Address;Name;IP\n2:5:0:0:0:1;A;10.5.0.9\n")
	rewrite := func(text string) (string, error) {
		site := &Site{Columns: slices.Clone(BaseColumns)}
		err := site.parseNodes("nodes.csv", text)
		return string(site.encode(site.Nodes, true)), err
	}
	f.Fuzz(func(t *testing.T, text string) {
		if once, err := rewrite(strings.ToValidUTF8(text, "?")); err == nil {
			if twice, err := rewrite(once); err != nil || twice != once {
				t.Fatalf("%q reads back as %q, %v", once, twice, err)
			}
		}
	})
}
