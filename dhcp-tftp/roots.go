package dhcptftp

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/netip"
	"slices"

	"muster/internal/service"
	"muster/racks"
)

// maxRootPath is the most that FreeBSD's loader keeps of the root-path option.
const maxRootPath = 127

// root is an image on one NFS server, with the machines that boot it with the same loader settings.
// Nodes with no image share one with no Image.
type root struct {
	Tag, Image, Path, Settings string
	MACs                       []racks.MAC
}

// rootsOf puts the commonest root first. dnsmasq's configuration names only the MACs of the
// others, so adding an ordinary node needs no restart, which would interrupt loaders' downloads.
// The tags cannot go into the reloadable dhcp-hosts file: dnsmasq 2.90 dies when it reloads a used one.
func rootsOf(site *racks.Site) (roots []*root, err error) {
	type source struct {
		image   string
		server  netip.Addr
		profile *racks.Profile
	}
	bySource, byTag, jumbo := map[source]*root{}, map[string]*root{}, service.HasJumboFrames(site)
	for _, node := range site.Nodes {
		from := source{node.Image, node.RootServer, node.Profile}
		if bySource[from] == nil {
			made, err := newRoot(site, node, jumbo)
			if err != nil {
				return nil, err
			}
			if byTag[made.Tag] == nil {
				byTag[made.Tag], roots = made, append(roots, made)
			}
			bySource[from] = byTag[made.Tag]
		}
		its := bySource[from]
		if excess := len(its.Path) + len(its.Settings) + len(node.Name) - optionRoom; excess > 0 {
			return nil, fmt.Errorf("the root path and the drivers of %s are %d characters too long for a DHCP reply: choose fewer drivers, or shorten the image's name", node.Name, excess)
		}
		its.MACs = append(its.MACs, node.MACs()...)
	}
	if len(roots) == 1 && roots[0].Image == "" {
		return nil, nil
	}
	slices.SortStableFunc(roots, func(a, b *root) int { return cmp.Compare(len(b.MACs), len(a.MACs)) })
	return roots, nil
}

func newRoot(site *racks.Site, node *racks.Node, jumbo bool) (*root, error) {
	made := &root{Tag: node.Image + "@" + node.RootServer.String(), Image: node.Image}
	if node.Image == "" {
		return made, nil
	}
	made.Path = node.RootServer.String() + ":" + site.State.ImageRoot(node.Image)
	if len(made.Path) > maxRootPath {
		return nil, fmt.Errorf("the root path %s is longer than the loader's %d characters: shorten head.state or the image's name", made.Path, maxRootPath)
	}
	if made.Settings = loaderSettings(site, node.Image, node.Profile.Loader, jumbo); made.Settings != "" {
		made.Tag += fmt.Sprintf("@%.6x", sha256.Sum256([]byte(made.Settings)))
	}
	return made, nil
}
