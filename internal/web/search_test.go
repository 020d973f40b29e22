package web_test

import (
	"html"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"muster/internal/nodestate"
	"muster/racks/nodeset"
)

var (
	markup     = regexp.MustCompile(`<[^>]*>`)
	listedNode = regexp.MustCompile(`<td><a href="/nodes/(\w+)"`)
)

func textOf(page string) string {
	return strings.Join(strings.Fields(html.UnescapeString(markup.ReplaceAllString(page, ""))), " ")
}

func TestSearchFindsWhatWasMeant(t *testing.T) {
	readings := madeUp(t, 420, "[networks.data]\ncidr = '10.7.0.0/16'\ninterface = 'ix1'\n")
	for i, cells := range map[int][2]string{0: {"groups", "gpu"}, 41: {"groups", "gpu old"}, 2: {"second_mac", "3c:ec:ef:0a:0b:0c"}, 3: {"remark", "private"}} {
		if err := readings.Nodes[i].Set(cells[0], cells[1]); err != nil {
			t.Fatal(err)
		}
	}
	readings.Report.Nodes[4].RunningImage, readings.Report.Nodes[5].RunningImage = "old", "15.1-B"
	readings.Report.Nodes[6].Scheduler, readings.Report.Nodes[6].Summary = nodestate.ExecdDown, nodestate.ExecdDown
	v := visit(t, readings)
	const drained = "r01n20,r03n40,r06n20,r08n40,r11n20"
	for _, c := range [][3]string{
		{"r01n[01-02]", "r01n[01-02]", ""},
		{"rack1", "r01n[01-40]", "Read as rack 1."},
		{"r01", "r01n[01-40]", "Read as rack 1."},
		{"R1", "r01n[01-40]", "Read as rack 1."},
		{"Rack 02", "r02n[01-40]", "Read as rack 2."},
		{"rack_2", "r02n[01-40]", "Read as rack 2."},
		{"rack[1-2]", "r[01-02]n[01-40]", "@rack[1-2]"},
		{"drained", drained, "Read as the state drained."},
		{"draining nodes", drained, "Read as the state drained."},
		{"execd down", "r01n07", "the state execd-down."},
		{"error", "", "the state error. No nodes."},
		{"drained in rack1, rack 3", "r01n20,r03n40", "the state drained, and rack 1 or rack 3."},
		{"up @rack1", "r01n[01-09,11-40]", "the state reachable, and rack 1."},
		{"GPU", "r01n01,r02n02", "the group gpu."},
		{"old", "r02n02", "It could also mean the image old."},
		{"image old", "r01n05", "the image old."},
		{"15.1-b", "r01n06", "the image 15.1-b."},
		{"15.1", "r01n06", "images that start with 15.1."},
		{"02:00:00:00:00:2A", "r02n02", "the MAC 02:00:00:00:00:2a."},
		{"02-00-00-00-00-2a", "r02n02", "the MAC"},
		{"0200.0000.002a", "r02n02", "the MAC"},
		{"020000-00002a", "r02n02", "the MAC"},
		{"02000000002A", "r02n02", "the MAC"},
		{"2:0:0:0:0:2a", "r02n02", "the MAC"},
		{"02 00 00 00 00 2a", "r02n02", "the MAC"},
		{"3CECEF0A0B0C", "r01n03", "the MAC 3c:ec:ef:0a:0b:0c."},
		{"0a:0b:0c", "r01n03", "end with 0a:0b:0c."},
		{"10.5.2.3", "r02n03", "the address 10.5.2.3."},
		{"10.007.002.003", "r02n03", "the address 10.7.2.3."},
		{"10.5.1", "r01n[01-40]", "10.5.1.0/24."},
		{"10.5.1.0/30", "r01n[01-03]", "10.5.1.0/30."},
		{"r1n1", "r01n01", "the node r01n01."},
		{"r01-n001", "r01n01", "the node r01n01."},
		{"all.q@r01n02.cluster", "r01n02", "the node r01n02."},
		{"r01n02-data", "r01n02", "the node r01n02."},
		{"r02n1", "r02n01", "the node r02n01."},
		{"n40", "r[01-10]n40", "names that contain n40."},
		{"r01n[39-99]", "r01n[39-40]", "the site's nodes in r01n[39-99]."},
		{"r01n[01,03] r1n9 nonsense", "r01n[01,03,09]", "Nothing matches nonsense."},
		{"user7 rack1", "r01n07", "jobs of user7, and rack 1."},
		{"job 4", "r01n04", "the nodes of job 4."},
	} {
		page := v.get("/nodes?set="+url.QueryEscape(c[0]), 200)
		var names []string
		for _, match := range listedNode.FindAllStringSubmatch(page, -1) {
			names = append(names, match[1])
		}
		want, _ := nodeset.Expand(c[1], nil)
		if text := textOf(page); nodeset.Fold(names) != nodeset.Fold(want) || !strings.Contains(text, c[2]) || strings.Contains(text, "Read as") != (c[2] != "") {
			t.Errorf("%q finds %s, want %s and %q in\n%.400s", c[0], nodeset.Fold(names), c[1], c[2], text)
		}
	}
	for typed, want := range map[string]string{
		"r01m07": "r01n07", "ro1n07": "r01n07, r11n07", "r0n107": "r01n07", "drianed": "drained", "@gpus": "gpu", "rakc2": "rack2", "bsae": "base",
		"3c:ec:ef:0a:0b:0d": "r01n03", "r12n40": "r02n40, r10n40",
	} {
		if text := textOf(v.get("/nodes?set="+typed, 404, "!Bad Request")); !strings.Contains(text, "Did you mean "+want+"?") {
			t.Errorf("%q does not offer %s: %s", typed, want, text)
		}
	}
	v.get("/nodes/r01m07", 404, `<a href="/nodes?set=r01n07">`)
	v.get("/nodes?set=rack1&state=drained", 200, ">r01n20<", "!>r01n01<", `value="rack1"`)
	for _, nothing := range []string{"private", "node[1-", "n[1-99999999999]", "\xff\x00", "@", ".", "the", strings.Repeat("r1n1 ", 17)} {
		v.get("/nodes?set="+url.QueryEscape(nothing), 404, "Search by name", "As a node set: ", "!Did you mean")
	}
	// A script must not be given a guess.
	v.get("/api/nodes?set=rack1", 400, `{"error":"no such node in the site: rack1"}`)
}
