package nodeconf

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"muster/internal/service"
	"muster/racks"
)

// overlayDigests sum up what a node gets from overlays: the files that a push renews, the settings of network cards, and the files that need a boot.
type overlayDigests struct{ all, cards, bootFiles []byte }

// rcFiles are those in which an overlay can configure a network card.
var (
	rcFiles   = regexp.MustCompile(`^etc/(rc\.conf(\.local)?|(local/)?rc\.conf\.d/.*)$`)
	cardLines = regexp.MustCompile(`(?m)^[ \t]*(` + strings.Join(networkVariables, "|") + `).*`)
)

func (d overlayDigests) with(name string, item *entry, text []byte) overlayDigests {
	digest := item.digest
	if digest == nil {
		digest = digestOf(fmt.Appendf(nil, "%s %t %t %o %s:%s", name, item.isDir, item.declared && item.isDir, item.mode, item.owner, item.group), text)
	}
	if item.template == nil {
		item.digest = digest
	}
	if item.needsBoot {
		d.bootFiles = digestOf(d.bootFiles, digest)
	} else {
		d.all = digestOf(d.all, digest)
	}
	if rcFiles.MatchString(name) {
		for _, line := range cardLines.FindAll(text, -1) {
			d.cards = digestOf(d.cards, line)
		}
	}
	return d
}

func digestOf(parts ...[]byte) []byte {
	joined := make([]byte, 0, 1024) // enough for most, with no allocation
	for _, part := range parts {
		joined = append(append(joined, part...), 0)
	}
	sum := sha256.Sum256(joined)
	return sum[:]
}

// layers is the overlays of some nodes, laid over each other.
type layers struct {
	entries   overlay
	templates []string       // the paths that differ from node to node
	plain     overlayDigests // of the others
}

func (l layers) under(overlays ...overlay) (layers, error) {
	merged := layers{entries: maps.Clone(l.entries)}
	for _, upper := range overlays {
		if err := merged.entries.add(upper); err != nil {
			return merged, err
		}
	}
	for _, name := range racks.SortedKeys(merged.entries) {
		if item := merged.entries[name]; item.template != nil {
			merged.templates = append(merged.templates, name)
		} else if item.source != fromMuster {
			merged.plain = merged.plain.with(name, item, item.data)
		}
	}
	return merged, nil
}

// renderOverlays gives the overlays' files under dir, and the digests of each of the site's nodes.
func renderOverlays(site *racks.Site, dir string, common []service.File, profiles map[*racks.Profile]*profile) (files []service.File, digests []overlayDigests, err error) {
	overlays, _, err := readOverlays(site)
	if err != nil {
		return nil, nil, err
	}
	musters := outline(slices.Concat(common, generatedFiles))
	for _, who := range racks.SortedKeys(overlays) {
		files = append(files, overlays[who].served(filepath.Join(dir, "overlays", who), musters)...)
	}
	var templates renderer
	byProfile, tables := map[*racks.Profile]layers{}, map[string][]byte{}
	digests = make([]overlayDigests, len(site.Nodes))
	for i, node := range site.Nodes {
		merged, known := byProfile[node.Profile]
		if !known {
			stack := []overlay{outline(profiles[node.Profile].own)}
			for _, who := range overlaysOf(node.Profile) {
				stack = append(stack, overlays[who])
			}
			merged, err = layers{entries: musters}.under(stack...)
			byProfile[node.Profile] = merged
		}
		if own := overlays[node.Name]; own != nil && err == nil {
			merged, err = merged.under(own)
		}
		if digests[i] = merged.plain; err != nil {
			return nil, nil, err
		} else if merged.templates == nil {
			continue
		}
		values := valuesOf(site, node)
		for _, name := range merged.templates {
			text, err := templates.render(merged.entries[name], values)
			if err != nil {
				return nil, nil, err
			}
			digests[i] = digests[i].with(name, merged.entries[name], text)
			tables[subnetOf(values.IP)] = appendRendered(tables[subnetOf(values.IP)], values.IP, name, text)
		}
	}
	return append(files, tableFiles(filepath.Join(dir, "rendered"), tables, 0o600)...), digests, nil
}

func overlaysOf(profile *racks.Profile) []string { return append([]string{"all"}, profile.Groups...) }
