// Package nodeconf renders the directory from which nodes take their settings while
// they boot, so that no setting needs a new image. configure.sh describes its layout.
package nodeconf

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"muster/internal/service"
	"muster/racks"
)

//go:embed configure.sh
var configureScript []byte

// Definitions declares this directory's services. A node that has its settings may log in, and mount and use its users' homes.
var Definitions = []service.Definition{{
	Name: service.NodeSettings, After: []string{service.Hosts, service.SSH, service.Users, service.Images}, Gathers: true, Render: render,
}}

// render gathers what the other services want on nodes. After a fault in an overlay it lacks them all, and has everything else.
func render(in service.Input) (service.Service, error) {
	site, keys, others := in.Site, in.Secrets, in.Others
	dir := site.State.NodeConf()
	files, err := overlayFiles(site, filepath.Join(dir, "overlays"))
	if err != nil {
		files = nil
	}
	files = append(files, service.File{Path: filepath.Join(dir, "configure"), Data: configureScript})
	common := append(nameFiles(site), nfsIdentity)
	for _, other := range others {
		common = append(common, other.NodeFiles...)
	}
	for _, file := range common {
		file.Path = filepath.Join(dir, "common", strings.TrimPrefix(file.Path, "/etc"))
		files = append(files, file)
	}

	profiles, tables, ownSettings := map[*racks.Profile]string{}, map[string][]byte{}, map[string][]byte{}
	for _, node := range site.Nodes {
		profile := node.Profile
		if profiles[profile] == "" {
			profiles[profile] = fmt.Sprintf("%x", sha256.Sum256([]byte(profile.Key)))[:12]
			files = append(files, profileFiles(site, profile, others, filepath.Join(dir, "profiles", profiles[profile]))...)
		}
		address := node.IP.String()
		subnet := address[:strings.LastIndexByte(address, '.')]
		tables[subnet] = fmt.Appendf(tables[subnet], "%s %s %s %s\n", address, node.Name, profiles[profile], keys.HostKey(node.Name).Private)
		if lines := appendOwnSettings(ownSettings[subnet], node, address, others); lines != nil {
			ownSettings[subnet] = lines
		}
	}
	for _, subnet := range racks.SortedKeys(ownSettings) {
		files = append(files, service.File{Path: filepath.Join(dir, "settings", subnet), Data: ownSettings[subnet]})
	}
	// The tables come last, so that a booting node is never sent to a profile that is not there yet.
	for _, subnet := range racks.SortedKeys(tables) {
		files = append(files, service.File{Path: filepath.Join(dir, "nodes", subnet), Data: tables[subnet], Mode: 0o600})
	}
	rendered := service.Service{Files: files, Spares: site.State.Health()}
	if err != nil {
		rendered.Omitted = map[string]error{"overlays": err}
	} else if !in.Incomplete { // else nodes keep the files of what could not be rendered
		rendered.Owns = dir
	}
	return rendered, nil
}

func nameFiles(site *racks.Site) []service.File {
	network := site.Network
	return []service.File{
		{Path: "/etc/hosts", Data: fmt.Appendf(nil, "127.0.0.1\tlocalhost\n::1\tlocalhost\n%s\t%s %[2]s.%s\n", network.Head, site.Head.Name, network.Domain)},
		{Path: "/etc/resolv.conf", Data: fmt.Appendf(nil, "search %s\nnameserver %s\n", network.Domain, network.Head)},
	}
}

func profileFiles(site *racks.Site, profile *racks.Profile, others []service.Service, dir string) []service.File {
	settings := lockdSettings(site, profile)
	if site.Network.Gateway.IsValid() {
		settings["defaultrouter"] = site.Network.Gateway.String()
	}
	for _, other := range others {
		if other.NodeSettings != nil {
			maps.Copy(settings, other.NodeSettings(profile))
		}
	}
	files := []service.File{
		{Path: filepath.Join(dir, "rc.conf"), Data: []byte(rcConf(settings))},
		{Path: filepath.Join(dir, "fstab"), Data: fstab(site, profile)},
		{Path: filepath.Join(dir, "overlays"), Data: []byte(strings.Join(append([]string{"all"}, profile.Groups...), "\n") + "\n")},
	}
	for _, other := range others {
		if other.ProfileFiles == nil {
			continue
		}
		for _, file := range other.ProfileFiles(profile) {
			files = append(files, service.File{Path: filepath.Join(dir, file.Path), Data: file.Data, Mode: file.Mode})
		}
	}
	return files
}

func rcConf(settings map[string]string) (text string) {
	for _, name := range racks.SortedKeys(settings) {
		text += name + "=" + shellescape.Quote(settings[name]) + "\n"
	}
	return text
}

// appendOwnSettings adds a node's own lines of rc.conf to its subnet's table, each behind its address.
func appendOwnSettings(table []byte, node *racks.Node, address string, others []service.Service) []byte {
	for i := range others {
		if settings := others[i].NodeOwnSettings; settings != nil {
			for line := range strings.Lines(rcConf(settings(node))) {
				table = fmt.Appendf(table, "%s %s", address, line)
			}
		}
	}
	return table
}
