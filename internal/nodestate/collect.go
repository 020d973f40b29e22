package nodestate

import (
	"cmp"
	"context"
	"net/netip"
	"sync"

	ganglia "muster/ganglia-freebsd"
	"muster/internal/state/poweroff"
	"muster/netboot-image/nodeconf"
	"muster/racks"
	sge "muster/sge-port"
)

// Sources is a set of things to ask. One that the site does not run is skipped.
type Sources uint

// The sources, each with its cost.
const (
	AskPorts    Sources = 1 << iota // two connections to each node
	AskOff                          // the marks, a connection to each marked node, and the maintenance windows
	AskQueues                       // one qstat
	AskReasons                      // with AskQueues: a file, and one qhost if a node is in alarm
	AskSensors                      // one qhost
	AskGanglia                      // one connection to the head's gmond
	AskPower                        // with AskPorts: the BMC or controller of each node that is not reachable
	AskSettings                     // with AskPorts: a file for each /24, and the first line from each sshd

	// AskUsual is what `muster status` shows, beside AskSettings. It needs no privilege.
	AskUsual = AskPorts | AskOff | AskQueues | AskReasons | AskGanglia
)

// Report is the state of some nodes. A source that is down leaves its part unknown.
type Report struct {
	Nodes                    []Node // in the order asked for
	Waiting                  []sge.Job
	SchedulerErr, GangliaErr error
	OffErr                   error // the marks or windows cannot be read, so no node counts as off or in maintenance
	SettingsErr              error // what nodes should have cannot be read
	NotProbed                error // why nothing was asked; see Unprobed

	clearErr error // stale marks could not be removed
}

// Collect asks the sources at once, on any machine. A command that only reports checks first that it is on the head.
func Collect(ctx context.Context, site *racks.Site, nodes []*racks.Node, sources Sources) Report {
	asks := func(source Sources) bool { return sources&source != 0 }
	report := Report{Nodes: make([]Node, len(nodes))}
	var scheduler sge.State
	var readings map[string]sge.Reading
	var metrics map[netip.Addr]ganglia.Host
	var marks poweroff.Marks
	var sensorsErr error
	var daemons sync.WaitGroup
	if asks(AskQueues) && site.Services.Scheduler {
		daemons.Go(func() { scheduler, report.SchedulerErr = sge.CellOf(site).State(ctx) })
	}
	if asks(AskSensors) && site.Services.Scheduler {
		daemons.Go(func() { readings, sensorsErr = sge.CellOf(site).Readings(ctx) })
	}
	if asks(AskGanglia) && site.Services.Ganglia {
		daemons.Go(func() { metrics, report.GangliaErr = ganglia.Read(ctx) })
	}
	if asks(AskOff) {
		marks, report.OffErr = poweroff.Read(site)
	}
	var stamps map[string]nodeconf.Stamp
	if asks(AskSettings) {
		stamps, report.SettingsErr = nodeconf.ReadStamps(site)
	}
	probeEach(nodes, func(i int, node *racks.Node) {
		state := &report.Nodes[i]
		if _, marked := marks[node.Name]; marked || asks(AskPorts) {
			state.ports = probePorts(ctx, node, asks(AskSettings))
			state.Probed, state.Reachable = true, state.ports.ssh
		}
		state.Settings = SettingsOf(lagOf(ctx, state.ports, stamps[node.Name]))
	})
	if asks(AskPower) {
		report.addPower(ctx, site, nodes)
	}
	daemons.Wait()

	report.Waiting, report.SchedulerErr = scheduler.Waiting, cmp.Or(report.SchedulerErr, sensorsErr)
	for i, node := range nodes {
		state := &report.Nodes[i]
		host, listed := scheduler.Hosts[node.Name]
		state.Name, state.Slots, state.Used, state.Jobs = node.Name, host.Slots, host.Used, append([]sge.Job{}, host.Jobs...)
		if listed {
			state.Queue = queueOf(host)
		}
		state.Scheduler = Unknown
		if !node.RunsJobs() && len(host.Jobs) == 0 {
			state.Scheduler = string(node.Profile.Role)
		} else if asks(AskQueues) && report.SchedulerErr == nil {
			state.Scheduler = state.Queue.word(state.Probed && !state.ports.execd)
		}
		state.Ganglia = metrics[node.IP]
		if load, heard := state.Ganglia.Number("load_one"); heard {
			state.Load = &load
		}
	}
	report.addSensors(readings)
	report.addOff(site, marks)
	if asks(AskOff) {
		report.addMaintenance(site)
	}
	if asks(AskReasons) {
		report.SchedulerErr = cmp.Or(report.SchedulerErr, report.addReasons(ctx, site, asks(AskSensors)))
	}
	for i, node := range report.Nodes {
		report.Nodes[i].Summary, report.Nodes[i].RunningImage = node.summarize(site), node.reportedImage()
	}
	return report
}
