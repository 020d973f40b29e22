package logs

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"time"

	"muster/internal/command"
	"muster/internal/platform"
	"muster/internal/service"
	"muster/racks"
)

// Port leaves 514 to the system's own daemon. It is reserved, so that no user of the head can listen there.
const Port = 515

// nodeConfig leaves out what would drown the rest: the level info, and sshd's complaint at each look that the head takes at its port.
const nodeConfig = `:msg, !contains, "kex_exchange_identification: "
*.notice;kern.*	@%s:%d
`

var (
	//go:embed syslog.conf.tmpl
	syslogdConfig string
	//go:embed syslog.hosts.tmpl
	syslogdNodes string
	//go:embed rc.tmpl
	rcScript string
	//go:embed rsyslog.conf.tmpl
	rsyslogConfig string
	//go:embed rsyslog.json.tmpl
	rsyslogNodes string
	//go:embed unit.tmpl
	unit string
)

func gathers(site *racks.Site) bool {
	return service.IsOn(site, site.Services.Logs, site.Platform.LogServer.Program)
}

// gather files each line by the address that it came from, never by a name in it.
func gather(site *racks.Site) (service.Service, error) {
	server := site.Platform.LogServer
	if !gathers(site) {
		return service.RemoveInstance(site, server), nil
	}
	data := struct {
		*racks.Site
		Server platform.Instance
		Dir    string
		Port   int
	}{site, server, platform.NodeLogs, Port}
	rendered := service.Service{
		Check:   func(context.Context, func(string) string) error { return service.CheckInstalled(site, server.Program) },
		Prepare: func(context.Context) error { return os.MkdirAll(platform.NodeLogs, 0o700) },
		Daemons: []string{server.Name},
		Alive: func(ctx context.Context) error {
			if _, err := command.Run(ctx, site.Platform.Control("status", server.Name)...); err != nil {
				return err
			}
			return listens(netip.AddrPortFrom(site.Network.Head, Port))
		},
		NodeFiles: []service.File{
			{Path: "/etc/syslog.d/muster.conf", Data: fmt.Appendf([]byte(service.Banner), nodeConfig, site.Network.Head, Port), OnChange: service.Reload, NodeDaemon: "syslogd"},
		},
	}
	if site.Platform.Name == "freebsd" {
		rendered.Files = []service.File{
			{Path: server.Nodes, Data: service.RenderConfig(syslogdNodes, data), OnChange: service.Reload},
			{Path: server.Config, Data: service.RenderConfig(syslogdConfig, data), OnChange: service.Restart},
			{Path: server.InitFile, Data: service.Render("#!/bin/sh\n"+service.Banner+rcScript, data), Mode: 0o755, OnChange: service.Restart},
		}
		return rendered, nil
	}
	rendered.Files = []service.File{
		{Path: server.Nodes, Data: service.Render(rsyslogNodes, data), OnChange: service.Reload},
		{Path: server.Config, Data: service.RenderConfig(rsyslogConfig, data), OnChange: service.Restart},
		{Path: server.InitFile, Data: service.RenderConfig(unit, data), OnChange: service.Restart},
	}
	rendered.Check = func(ctx context.Context, staged func(string) string) error {
		_, err := command.Run(ctx, server.Program, "-N1", "-f", staged(server.Config))
		return err
	}
	return rendered, nil
}

// listens fails if this machine refuses an empty datagram. A syslog daemon ignores one, and never answers.
func listens(address netip.AddrPort) error {
	connection, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(address))
	if err != nil {
		return err
	}
	defer func() { _ = connection.Close() }()
	if _, err = connection.Write(nil); err != nil {
		return err
	}
	_ = connection.SetReadDeadline(time.Now().Add(20 * time.Millisecond))
	if _, err = connection.Read(make([]byte, 1)); errors.Is(err, os.ErrDeadlineExceeded) {
		return nil
	}
	return err
}

func checkGathering(_ context.Context, site *racks.Site) service.Finding {
	if err := service.CheckInstalled(site, site.Platform.LogServer.Program); err != nil {
		return service.Warn("nodes' logs stay on the nodes, and a crash may lose them", err.Error()+", then `muster apply`; or set services.logs = false")
	}
	if err := listens(netip.AddrPortFrom(site.Network.Head, Port)); err != nil {
		return service.Warn(err, service.Reapply)
	}
	return service.Pass("nodes' logs go to %s", platform.NodeLogs)
}
