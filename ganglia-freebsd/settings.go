// Package ganglia renders the configuration of gmond and gmetad, and reads the metrics that they gather.
package ganglia

import (
	"context"
	_ "embed"
	"net/netip"
	"strings"

	"muster/internal/command"
	"muster/internal/service"
	"muster/racks"
)

const (
	gmondPort  = 8649
	gmetadPort = 8651
)

var (
	//go:embed gmond.conf.tmpl
	gmondTemplate string
	//go:embed gmetad.conf.tmpl
	gmetadTemplate string

	loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})
)

type collection struct {
	Seconds int
	Metrics []string
}

var collections = []collection{
	{10, strings.Fields(`heartbeat load_one load_five load_fifteen cpu_user cpu_system cpu_nice cpu_idle cpu_wio
		mem_free mem_buffers mem_cached swap_free bytes_in bytes_out pkts_in pkts_out proc_run proc_total`)},
	{30, strings.Fields(`cpu_num cpu_speed mem_total swap_total boottime machine_type os_name os_release
		disk_total disk_free part_max_used`)},
}

func gmondConfig(site *racks.Site, collector bool) []byte {
	return service.RenderConfig(gmondTemplate, struct {
		*racks.Site
		Collector   bool
		Modules     []string
		Collections []collection
	}{site, collector, strings.Fields("cpu disk load mem net proc sys"), collections})
}

// gmond is the collector on the head, and the gmond of each node that sends to it.
func gmond(site *racks.Site) (service.Service, error) {
	config := site.Platform.Gmond.Config
	return service.Service{

		Files: []service.File{{Path: config, Data: gmondConfig(site, true), OnChange: service.Restart}},
		Check: func(ctx context.Context, staged func(string) string) error {
			_, err := command.Run(ctx, "gmond", "--conf", staged(config), "--bandwidth") // parses, and starts nothing
			return err
		},
		Daemons:      []string{site.Platform.Gmond.Name},
		Answers:      service.Answers("gmond", "tcp", netip.AddrPortFrom(loopback, gmondPort), nil),
		NodeFiles:    []service.File{{Path: "/etc/local/gmond.conf", Data: gmondConfig(site, false), OnChange: service.Restart, NodeDaemon: "gmond"}},
		NodeSettings: func(*racks.Profile) map[string]string { return map[string]string{"gmond_enable": "YES"} },
	}, nil
}

// gmetad keeps the history of the metrics. It has no checker.
func gmetad(site *racks.Site) (service.Service, error) {
	return service.Service{

		Files:   []service.File{{Path: site.Platform.Gmetad.Config, Data: service.RenderConfig(gmetadTemplate, site), OnChange: service.Restart}},
		Daemons: []string{site.Platform.Gmetad.Name},
		Alive:   service.Listening(loopback, gmetadPort),
		Answers: service.Answers("gmetad", "tcp", netip.AddrPortFrom(loopback, gmetadPort), nil),
	}, nil
}
