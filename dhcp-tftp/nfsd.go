package dhcptftp

import (
	"context"
	_ "embed"
	"errors"
	"strings"

	"muster/internal/command"
	"muster/internal/service"
	"muster/racks"
)

//go:embed nfsd.rc.tmpl
var nfsdTemplate string

// Nodes run no nfsuserd, so NFSv4 gives owners as numbers. Their locks must hold against the head's own programs too.
var nfsdSysctls = []string{"vfs.nfsd.enable_stringtouid=1", "vfs.nfs.enable_uidtostring=1", "vfs.nfsd.enable_locallocks=1"}

// nfsd is FreeBSD's NFS server itself, which reads its settings only when it starts.
func nfsd(site *racks.Site) (service.Service, error) {
	daemon := site.Platform.NFSD
	settings := struct {
		*racks.Site
		NFSv4 bool
	}{site, servesNFSv4(site)}
	return service.Service{
		Files: []service.File{
			{Path: daemon.Config, Data: service.Render(nfsdTemplate, settings), Share: service.LastBlock, OnChange: service.Restart},
			{Path: "/etc/sysctl.conf.local", Data: []byte(strings.Join(nfsdSysctls, "\n") + "\n"), Share: service.LastBlock, OnChange: service.Restart},
			freeBSDLimitsFile(),
		},
		Prepare: func(ctx context.Context) error {
			_, err := command.Run(ctx, append([]string{"sysctl"}, nfsdSysctls...)...)
			return errors.Join(err, raiseFreeBSDLimits(ctx))
		},
		Daemons: []string{daemon.Name},
		// Through rpcbind, as a loader asks: a restart of rpcbind loses nfsd's entry.
		Alive: func(ctx context.Context) error {
			_, err := command.Run(ctx, "rpcinfo", "-T", "tcp", site.Network.Head.String(), "nfs", "3")
			return err
		},
	}, nil
}
