package nodeconf

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"muster/internal/service"
	"muster/racks"
)

// profile is what the nodes of a racks.Profile are served.
type profile struct {
	name  string
	own   []service.File // from services, with their paths on a node
	files []service.File // with their paths on the head

	// The parts of a stamp.
	digest, loader, network []byte
	disks                   string
	bootStamps              map[rootOf]string
}

func newProfile(site *racks.Site, of *racks.Profile, others []service.Service, commonRules, commonDigest []byte) *profile {
	p := &profile{name: fmt.Sprintf("%x", sha256.Sum256([]byte(of.Key)))[:12], bootStamps: map[rootOf]string{}}
	settings := lockdSettings(site, of)
	if site.Network.Gateway.IsValid() {
		settings["defaultrouter"] = site.Network.Gateway.String()
	}
	for _, other := range others {
		if other.NodeSettings != nil {
			maps.Copy(settings, other.NodeSettings(of))
		}
		if other.ProfileFiles != nil {
			p.own = append(p.own, other.ProfileFiles(of)...)
		}
	}
	dir, rc, mounts := site.State.NodeConf("profiles", p.name), rcConf(settings), fstab(site, of)
	p.files = []service.File{
		{Path: filepath.Join(dir, "rc.conf"), Data: []byte(rc)},
		{Path: filepath.Join(dir, "fstab"), Data: mounts},
		{Path: filepath.Join(dir, "overlays"), Data: []byte(strings.Join(overlaysOf(of), "\n") + "\n")},
		{Path: filepath.Join(dir, "rules"), Data: append(rulesOf(p.own), commonRules...)},
	}
	for _, file := range p.own {
		p.files = append(p.files, service.File{Path: filepath.Join(dir, file.Path), Data: file.Data, Mode: file.Mode})
	}

	var disks, rest []byte
	p.network = []byte(site.Network.CIDR.String())
	for line := range strings.Lines(rc) {
		switch {
		case strings.HasPrefix(line, "diskprep_wipe="): // leave to take a disk, which asks for nothing by itself
		case strings.HasPrefix(line, "diskprep_"):
			disks = append(disks, line...)
		case isNetworkSetting(line):
			p.network = append(p.network, line...)
		default:
			rest = append(rest, line...)
		}
	}
	p.digest, p.disks = digestOf(commonDigest, digestOfFiles(p.own), rest, mounts), short(6, disks)
	p.loader, _ = json.Marshal(of.Loader) // words and numbers cannot fail
	return p
}

func digestOfFiles(files []service.File) (digest []byte) {
	for _, file := range files {
		digest = digestOf(digest, fmt.Appendf(nil, "%s %o", file.Path, file.Perm()), file.Data)
	}
	return digest
}

func rcConf(settings map[string]string) (text string) {
	for _, name := range racks.SortedKeys(settings) {
		text += name + "=" + shellescape.Quote(settings[name]) + "\n"
	}
	return text
}
