package dhcptftp

import (
	"context"
	_ "embed"
	"hash/crc32"
	"os"
	"slices"

	"muster/internal/service"
	"muster/racks"
)

//go:embed ganesha.conf.tmpl
var ganeshaTemplate string

// reclaimLocks has the nodes ask for their locks again whenever nfs-ganesha starts.
// statd's list of them is put aside first, since nfs-ganesha empties it.
const reclaimLocks = `ExecStartPre=-/usr/bin/find /var/lib/nfs/sm -type f -exec mv -t /var/lib/nfs/sm.bak {} +
ExecStartPost=-/sbin/sm-notify -f
`

// export is a directory of the head's that nodes mount.
type export struct {
	ID                   uint32
	Path                 string
	ReadOnly, TrustsRoot bool
	Frozen               bool // its files never change
}

// nfs is the head's NFS server.
func nfs(site *racks.Site) (service.Service, error) {
	exports := exportsOf(site)
	file := service.File{Path: site.Platform.NFS.Config}
	var check func(context.Context, func(string) string) error
	if site.Platform.ExportsSyntax == "mountd" {
		mounted, err := service.LocalFileSystems()
		if err != nil {
			return service.Service{}, err
		}
		inner := innerExports(site, exports, slices.Concat(racks.SortedKeys(mounted), racks.SortedKeys(service.NewHomeDatasets(site, mounted))))
		file.Data, file.Share, file.OnChange = mountdExports(site, exports), service.LastBlock, service.Reload
		outer := file.Data
		check = func(context.Context, func(string) string) error { return checkMountdExports(outer) }
		file.Data = slices.Concat(outer, exportLines(site, inner), nfsv4Root(site))
	} else {
		file.OnChange = service.Restart
		file.Data = service.RenderConfig(ganeshaTemplate, struct {
			*racks.Site
			Exports []export
		}{site, exports})
	}
	return service.Service{
		Files: []service.File{file},
		Check: check,
		Prepare: func(context.Context) error {
			for _, dir := range exports {
				if err := os.MkdirAll(dir.Path, 0o755); err != nil {
					return err
				}
			}
			return nil
		},
		Daemons: append(slices.Clone(site.Platform.NFSHelpers), site.Platform.NFS.Name),
		Unit:    reclaimLocks,
		// By TCP, since rpcinfo does not repeat a lost datagram in time.
		Answers: func(ctx context.Context) error {
			return service.Ping(ctx, site.Platform.NFS.Name+" (or rpcbind)", service.SilenceLimit, nil, "rpcinfo", "-T", "tcp", site.Network.Head.String(), "mountd", "3")
		},
	}, nil
}

func exportsOf(site *racks.Site) []export {
	exports := []export{
		{Path: site.State.Images(), ReadOnly: true, TrustsRoot: true, Frozen: true},
		{Path: site.State.NodeConf(), ReadOnly: true, TrustsRoot: true},
	}
	for _, mount := range site.Mounts {
		server, path := mount.Origin()
		if server != "" {
			continue
		}
		if i := slices.IndexFunc(exports, func(other export) bool { return other.Path == path }); i >= 0 {
			exports[i].ReadOnly = exports[i].ReadOnly && (mount.ReadOnly || exports[i].TrustsRoot)
		} else {
			exports = append(exports, export{Path: path, ReadOnly: mount.ReadOnly})
		}
	}
	// File handles hold the export's id, so it follows the path and not the order of the mounts.
	taken := map[uint32]bool{}
	for i := range exports {
		id := crc32.ChecksumIEEE([]byte(exports[i].Path))%60000 + 1
		for taken[id] {
			id++
		}
		exports[i].ID, taken[id] = id, true
	}
	return exports
}
