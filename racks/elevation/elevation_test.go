package elevation

import (
	"encoding/xml"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"muster/racks"
)

const hostile = `KVM <script> & "co"`

func exampleRacks() []Rack {
	site := &racks.Site{Nodes: []*racks.Node{
		{Name: "n1", IP: netip.MustParseAddr("10.5.1.1"), Rack: 1, Unit: 1},
		{Name: "n10", IP: netip.MustParseAddr("10.5.1.10"), Rack: 1},
	}}
	site.Racks = map[string]racks.Rack{"1": {Height: 5}}
	site.Controllers = map[string]racks.Controller{"p1": {Place: racks.Place{Rack: 1, Unit: 2}}}
	site.Equipment = []racks.Equipment{{Place: racks.Place{Rack: 1, Unit: 4, Height: 2}, Label: hostile}}
	return Of(site)
}

func idle(node *racks.Node) Look {
	return Look{Caption: "idle", Colour: Green, Link: `/n?"` + node.Name}
}

func TestText(t *testing.T) {
	want := `     rack1
   +--------------------------------+
 5 | KVM <script> & "co"            |
 4 |   "                            |
 3 |                                |
 2 | power controller p1            |
 1 | n1   10.5.1.1         idle     |
   +--------------------------------+
 - | n10  10.5.1.10        idle     |
   +--------------------------------+
`
	if got := Text(exampleRacks()[0], idle, false); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if got := Text(exampleRacks()[0], idle, true); strings.Count(got, "\x1b[32m") != 2 {
		t.Errorf("two nodes should be green:\n%q", got)
	}
}

func TestSVGKeepsTextAsTextAndThingsInPlace(t *testing.T) {
	type shape struct {
		Title string `xml:"title"`
		Link  string `xml:"href,attr"`
		Box   struct {
			Y      int    `xml:"y,attr"`
			Height int    `xml:"height,attr"`
			Fill   string `xml:"fill,attr"`
		} `xml:"rect"`
	}
	var picture struct {
		Others []shape `xml:"g>g"`
		Nodes  []shape `xml:"g>a"`
	}
	if err := xml.Unmarshal([]byte(SVG(exampleRacks(), idle)), &picture); err != nil {
		t.Fatal(err)
	}
	i := slices.IndexFunc(picture.Others, func(s shape) bool { return s.Title == hostile })
	if i < 0 || len(picture.Nodes) != 2 {
		t.Fatalf("%+v", picture)
	}
	kvm, node := picture.Others[i].Box, picture.Nodes[0]
	if kvm.Height != 2*unitHeight || node.Box.Y != kvm.Y+4*unitHeight || node.Box.Fill != Green || node.Link != `/n?"n1` {
		t.Errorf("%+v", picture)
	}
}
