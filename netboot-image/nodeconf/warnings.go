package nodeconf

import (
	"fmt"
	"path/filepath"
	"strings"

	"muster/racks"
)

// Warnings names the overlays, and the tables of their overlay.toml, that reach no node. An overlay with a fault gives an error elsewhere.
func Warnings(site *racks.Site) []string {
	overlays, warnings, _ := readOverlays(site)
	if len(overlays) == 0 {
		return nil
	}
	known := map[string]bool{"all": true}
	for group := range site.Groups {
		known[group] = true
	}
	for _, node := range site.Nodes {
		known[node.Name] = true
		for _, group := range node.Groups {
			known[group] = true
		}
	}
	for _, who := range racks.SortedKeys(overlays) {
		if !known[who] && len(overlays[who]) > 0 {
			warnings = append(warnings, fmt.Sprintf("%s reaches no node, since the site has no group or node %s%s", filepath.Join(site.Dir, racks.OverlaysDir, who), who, hint(site, who, known)))
		}
	}
	return warnings
}

// hint guesses what the name was meant to be.
func hint(site *racks.Site, who string, known map[string]bool) string {
	plain, _, _ := strings.Cut(strings.ToLower(strings.Trim(who, "@ ")), ".")
	for _, guess := range []string{plain, strings.TrimSuffix(plain, "s"), plain + "s", strings.ReplaceAll(plain, "_", "-"), strings.ReplaceAll(plain, "-", "_")} {
		if known[guess] {
			return "; did you mean " + guess + "?"
		}
	}
	for _, set := range []string{who, "@" + plain} {
		if nodes, _ := site.Select(set); len(nodes) > 0 {
			return "; an overlay cannot be for a rack or a range, so give those nodes a group"
		}
	}
	return ""
}
