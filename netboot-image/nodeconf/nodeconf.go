// Package nodeconf renders the directory from which nodes take their settings, while they boot
// and at a push, so that no setting needs a new image. configure.sh describes its layout.
package nodeconf

import (
	"embed"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"muster/internal/service"
	"muster/racks"
)

var (
	//go:embed configure.sh
	configureScript []byte
	//go:embed lib
	library embed.FS
)

// Definitions declares this directory's services. A node that has its settings may log in, and mount and use its users' homes.
var Definitions = []service.Definition{{
	Name: service.NodeSettings, After: []string{service.Hosts, service.SSH, service.Users, service.Images}, Gathers: true, Render: render,
}}

// generatedFiles are those that configure writes itself.
var generatedFiles = []service.File{{Path: "/etc/rc.conf.local"}, {Path: "/etc/fstab"}, {Path: "/etc/ssh/ssh_host_ed25519_key"}}

// render gathers what the other services want on nodes. After a fault in an overlay it lacks them all, and has everything else.
func render(in service.Input) (service.Service, error) {
	site, keys, others := in.Site, in.Secrets, in.Others
	dir := site.State.NodeConf()
	files, err := scriptFiles(dir)
	if err != nil {
		return service.Service{}, err
	}
	common := append(nameFiles(site), nfsIdentity)
	for _, other := range others {
		common = append(common, other.NodeFiles...)
	}
	for _, file := range common {
		files = append(files, service.File{Path: filepath.Join(dir, "common", strings.TrimPrefix(file.Path, "/etc")), Data: file.Data, Mode: file.Mode})
	}
	profiles, commonRules, commonDigest := map[*racks.Profile]*profile{}, rulesOf(common), digestOfFiles(common)
	for _, node := range site.Nodes {
		if profiles[node.Profile] == nil {
			profiles[node.Profile] = newProfile(site, node.Profile, others, commonRules, commonDigest)
			files = append(files, profiles[node.Profile].files...)
		}
	}
	overlayFiles, overlays, errOverlays := renderOverlays(site, dir, common, profiles)

	oldStamps, _ := ReadStamps(site) // what cannot be read is written anew
	nodes, settings, stamps := map[string][]byte{}, map[string][]byte{}, map[string][]byte{}
	for i, node := range site.Nodes {
		address, key := node.IP.String(), keys.HostKey(node.Name).Private
		subnet, own := subnetOf(address), ownSettings(node, address, others)
		nodes[subnet] = fmt.Appendf(nodes[subnet], "%s %s %s %s\n", address, node.Name, profiles[node.Profile].name, key)
		if own != nil {
			settings[subnet] = append(settings[subnet], own...)
		}
		var digests *overlayDigests
		if errOverlays == nil {
			digests = &overlays[i]
		}
		stamps[subnet] = appendStamp(stamps[subnet], node, address, profiles[node.Profile], own, []byte(key), digests, oldStamps[node.Name])
	}
	// A booting node is never sent to a profile that is not there yet, and a stamp never promises what is not.
	rendered := service.Service{Spares: site.State.Health(), Files: slices.Concat(files, overlayFiles,
		tableFiles(filepath.Join(dir, "settings"), settings, 0), tableFiles(filepath.Join(dir, "nodes"), nodes, 0o600), tableFiles(filepath.Join(dir, "stamps"), stamps, 0))}
	if errOverlays != nil {
		rendered.Omitted = map[string]error{"overlays": errOverlays}
	} else if !in.Incomplete { // else nodes keep the files of what could not be rendered
		rendered.Owns = dir
	}
	return rendered, nil
}

func scriptFiles(dir string) (files []service.File, err error) {
	names, err := fs.Glob(library, "lib/*")
	for _, name := range names {
		data, err := library.ReadFile(name)
		if err != nil {
			return nil, err
		}
		files = append(files, service.File{Path: filepath.Join(dir, name), Data: data})
	}
	return append(files, service.File{Path: filepath.Join(dir, "configure"), Data: configureScript}), err
}

func subnetOf(address string) string { return address[:strings.LastIndexByte(address, '.')] }

func tableFiles(dir string, bySubnet map[string][]byte, mode fs.FileMode) (files []service.File) {
	for _, subnet := range racks.SortedKeys(bySubnet) {
		files = append(files, service.File{Path: filepath.Join(dir, subnet), Data: bySubnet[subnet], Mode: mode})
	}
	return files
}

func nameFiles(site *racks.Site) []service.File {
	network := site.Network
	return []service.File{
		{Path: "/etc/hosts", Data: fmt.Appendf(nil, "127.0.0.1\tlocalhost\n::1\tlocalhost\n%s\t%s %[2]s.%s\n", network.Head, site.Head.Name, network.Domain)},
		{Path: "/etc/resolv.conf", Data: fmt.Appendf(nil, "search %s\nnameserver %s\n", network.Domain, network.Head)},
	}
}

// ownSettings gives a node's own lines of rc.conf, each behind its address.
func ownSettings(node *racks.Node, address string, others []service.Service) (lines []byte) {
	for i := range others {
		if settings := others[i].NodeOwnSettings; settings != nil {
			for line := range strings.Lines(rcConf(settings(node))) {
				lines = append(append(append(lines, address...), ' '), line...)
			}
		}
	}
	return lines
}
