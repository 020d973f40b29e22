package racks

import (
	"fmt"
	"strings"
	"testing"
)

func TestAChangeCannotTakeTheSitePastALimit(t *testing.T) {
	dir := newSite(t, "10.5.0.0/16", header)
	// The import has few cells, but in nodes.csv its column comes after 150 empty ones.
	var wide, long strings.Builder
	for i := range 150 {
		fmt.Fprintf(&wide, ",c%d", i)
	}
	must(t, importText(dir, "mac"+wide.String()+"\n020000ffffff\n"))
	for i := range 20_000 {
		fmt.Fprintf(&long, "020000%06x,x\n", i+1)
	}
	wantError(t, importText(dir, "mac,last\n"+long.String()), "limit of 2500000 cells")
	site, err := Load(dir)
	if err != nil || len(site.Nodes) != 1 {
		t.Errorf("the site changed: %v", err)
	}
}
