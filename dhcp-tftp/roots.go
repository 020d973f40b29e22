package dhcptftp

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"muster/racks"
)

// maxRootPath is the most that FreeBSD's loader keeps of the root-path option.
const maxRootPath = 127

// root is an image on one NFS server, with the machines that boot it. Nodes with no image share one with no Image.
type root struct {
	Tag, Image, Path string
	MACs             []racks.MAC
}

// rootsOf puts the commonest root first. dnsmasq's configuration names only the MACs of the
// others, so adding an ordinary node needs no restart, which would interrupt loaders' downloads.
// The tags cannot go into the reloadable dhcp-hosts file: dnsmasq 2.90 dies when it reloads a used one.
func rootsOf(site *racks.Site) (roots []*root, err error) {
	type source struct {
		image  string
		server netip.Addr
	}
	bySource := map[source]*root{}
	for _, node := range site.Nodes {
		from := source{node.Image, node.RootServer}
		if bySource[from] == nil {
			path := from.server.String() + ":" + site.State.ImageRoot(from.image)
			if from.image != "" && len(path) > maxRootPath {
				return nil, fmt.Errorf("the root path %s is longer than the loader's %d characters: shorten head.state or the image's name", path, maxRootPath)
			}
			bySource[from] = &root{Tag: from.image + "@" + from.server.String(), Image: from.image, Path: path}
			roots = append(roots, bySource[from])
		}
		bySource[from].MACs = append(bySource[from].MACs, node.MAC)
	}
	if len(roots) == 1 && roots[0].Image == "" {
		return nil, nil
	}
	slices.SortStableFunc(roots, func(a, b *root) int { return cmp.Compare(len(b.MACs), len(a.MACs)) })
	return roots, nil
}
