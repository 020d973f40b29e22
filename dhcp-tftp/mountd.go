package dhcptftp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"muster/internal/service"
	"muster/internal/state"
	"muster/racks"
)

func mountd(site *racks.Site, exports []export) (service.Service, error) {
	mounted, err := service.LocalFileSystems()
	if err != nil {
		return service.Service{}, err
	}
	inner := innerExports(site, exports, slices.Concat(racks.SortedKeys(mounted), racks.SortedKeys(service.NewHomeDatasets(site, mounted))))
	outer := mountdExports(site, exports)
	lines := slices.Concat(outer, exportLines(inner), nfsv4Root(site))
	return service.Service{
		Files: []service.File{{Path: site.Platform.NFS.Config, Data: lines, Share: service.LastBlock, OnChange: service.Reload}},
		Check: func(context.Context, func(string) string) error { return checkMountdExports(outer) },
	}, nil
}

// mountdExports names each root, since mountd exports only the listed directories.
func mountdExports(site *racks.Site, exports []export) []byte {
	roots := ""
	for _, image := range site.ImagesInUse() {
		roots += site.State.ImageRoot(image) + " "
	}
	first := fmt.Appendf(nil, "%s%s -ro -maproot=root -network %s\n", roots, site.State.NodeConf(), site.Network.CIDR)
	return append(first, exportLines(exports)...)
}

func exportLines(exports []export) (lines []byte) {
	for _, dir := range exports {
		if dir.TrustsRoot {
			continue
		}
		options := ""
		if dir.ReadOnly {
			options = " -ro"
		}
		for _, network := range dir.Clients {
			lines = fmt.Appendf(lines, "%s%s -network %s\n", escapePath(dir.Path), options, network)
		}
	}
	return lines
}

// escapePath is for the admin's own mount points, which may hold anything. mountd decodes them with strunvis(3).
func escapePath(path string) (escaped string) {
	for _, b := range []byte(path) {
		if b <= ' ' || b > '~' || strings.IndexByte(`\"'#`, b) >= 0 {
			escaped += fmt.Sprintf(`\%03o`, b)
		} else {
			escaped += string(b)
		}
	}
	return escaped
}

// innerExports gives the file systems that are mounted inside an export, such as a dataset for each home.
// Nodes cross into one only if it is exported too. Each is like the nearest export above it.
func innerExports(site *racks.Site, exports []export, mountPoints []string) (inner []export) {
	slices.Sort(mountPoints)
	for _, path := range mountPoints {
		var outer export
		for _, dir := range exports {
			if state.Within(path, dir.Path) && len(dir.Path) > len(outer.Path) {
				outer = dir
			}
		}
		holds := func(dir string) bool { return state.Within(dir, path) }
		if outer.Path == "" || outer.Path == path || outer.TrustsRoot || holds(site.State.Dir) || holds(site.State.Private) || holds(site.Dir) {
			continue
		}
		inner = append(inner, export{Path: path, ReadOnly: outer.ReadOnly, Clients: outer.Clients})
	}
	return inner
}

// nfsv4Root exports nothing. With / as the root, a directory has the same path in NFSv4 as in NFSv3.
func nfsv4Root(site *racks.Site) (lines []byte) {
	if !servesNFSv4(site) {
		return nil
	}
	for _, network := range clientsOf(site, "") {
		lines = fmt.Appendf(lines, "V4: / -sec=sys -network %s\n", network)
	}
	return lines
}

func servesNFSv4(site *racks.Site) bool {
	return slices.ContainsFunc(site.Mounts, func(mount racks.Mount) bool {
		server, _ := mount.Origin()
		return server == "" && site.IsNFSv4(mount)
	})
}

// CheckNFSv4Root refuses a head whose admin has given NFSv4 another root: it has only one, and nodes would find nothing.
func CheckNFSv4Root(site *racks.Site) error {
	if site.Platform.ExportsSyntax != "mountd" || !site.Services.NFS || !servesNFSv4(site) {
		return nil
	}
	text, _ := os.ReadFile(site.Platform.NFS.Config) // the service itself reports a fault
	for i, line := range strings.Split(string(text), "\n") {
		rest, isRoot := strings.CutPrefix(strings.TrimSpace(line), "V4:")
		if words := strings.Fields(rest); isRoot && len(words) > 0 && words[0] != "/" {
			return fmt.Errorf(`%s:%d: the root of NFSv4 is %s, and nodes need it to be /: change that, or give the head's [[mounts]] options = "nfsv3"`,
				site.Platform.NFS.Config, i+1, words[0])
		}
	}
	return nil
}

// checkMountdExports does the check for which mountd has no option. FreeBSD exports
// whole file systems, each once to a network, and mountd drops any line that
// breaks this rule and only logs that to syslog.
func checkMountdExports(lines []byte) error {
	exported := map[uint64]string{}
	for line := range strings.Lines(string(lines)) {
		list, _, _ := strings.Cut(line, " -")
		dirs := strings.Fields(list)
		device, err := deviceOf(dirs[0])
		if err != nil {
			return err
		}
		if other, taken := exported[device]; taken && other != dirs[0] {
			return fmt.Errorf("%s and %s are on one file system, and FreeBSD can export it only once: give one of them a partition or ZFS dataset of its own", other, dirs[0])
		}
		exported[device] = dirs[0]
		for _, dir := range dirs[1:] {
			if its, err := deviceOf(dir); err != nil {
				return err
			} else if its != device {
				return fmt.Errorf("%s and %s must be on one file system, since they are exported together", dirs[0], dir)
			}
		}
	}
	return nil
}

// deviceOf gives the file system that a directory is on, or would be made on.
func deviceOf(dir string) (uint64, error) {
	info, err := os.Stat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return deviceOf(filepath.Dir(dir))
	}
	if err != nil {
		return 0, err
	}
	return info.Sys().(*syscall.Stat_t).Dev, nil
}
