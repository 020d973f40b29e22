package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"muster/internal/fanout"
	"muster/internal/nodestate"
	"muster/internal/service"
	"muster/racks"
	"muster/racks/nodeset"
	sge "muster/sge-port"
)

// loginSample is enough nodes to tell a fault of the head's from a dead node.
const loginSample = 8

func login(ctx context.Context, site *racks.Site) service.Finding {
	on, err := nodestate.NotOff(site, site.Nodes)
	if err != nil {
		return service.Fail(err, "restore or delete the file")
	} else if len(on) == 0 {
		return service.Pass("every node is off on purpose")
	}
	nodes := make([]*racks.Node, min(len(on), loginSample))
	for i := range nodes {
		nodes[i] = on[i*len(on)/len(nodes)]
	}
	options := fanout.AsRoot(site)
	options.CommandTimeout = 30 * time.Second
	outputs, err := fanout.Gather(ctx, fanout.Targets(nodes), "true", options)
	if err != nil {
		return service.Fail(err, service.Reapply+", which writes the keys")
	}
	var results []fanout.Result
	for _, output := range outputs {
		results = append(results, output.Result)
		if output.Status == fanout.OK {
			return service.Pass("root logs in to %s", output.Node)
		}
	}
	return service.Fail(strings.Join(fanout.Summary(results), "; "), "check the cluster's switch and the nodes' power; a node with another key than the head's needs a reboot")
}

func reachable(ctx context.Context, site *racks.Site) service.Finding {
	var silent []string
	for _, node := range nodestate.Collect(ctx, site, site.Nodes, nodestate.AskPorts|nodestate.AskOff).Nodes {
		if node.Summary == nodestate.Unreachable {
			silent = append(silent, node.Name)
		}
	}
	if len(silent) > 0 {
		return service.Warn("unreachable: "+nodeset.Fold(silent), "check this machine's route to them, and their power")
	}
	return service.Pass("every node's sshd answers, unless it is off on purpose")
}

// troubles are the states in which a node takes no jobs and nobody chose that, the head's faults first.
var troubles = []struct {
	state   string
	finding func(problem any, fix string) service.Finding
	fix     string
}{
	{nodestate.Absent, service.Fail, service.Reapply},
	{nodestate.Error, service.Warn, "read the cause in `qstat -f -explain E`, fix it, then `qmod -c '*'`"},
	{nodestate.ExecdDown, service.Warn, "run `kickexecds`, and `muster power cycle` for those that stay down"},
	{nodestate.Alarm, service.Warn, "`muster status` gives each one's fault"},
}

func qmaster(ctx context.Context, site *racks.Site) service.Finding {
	report := nodestate.Collect(ctx, site, site.Nodes, nodestate.AskUsual&^nodestate.AskGanglia)
	if report.SchedulerErr != nil {
		return service.Fail(report.SchedulerErr, service.Reapply+"; if that does not help, read /var/spool/gridengine/qmaster/messages")
	}
	switch err := sge.CellOf(site).CheckScheduling(ctx, site.Head.Name); {
	case errors.Is(err, sge.ErrNoScheduler):
		return service.Fail(err, "run `qconf -at scheduler`")
	case errors.Is(err, sge.ErrSchedulerStuck):
		return service.Fail(err, "`qhold` the newest jobs of `qstat -u '*' -s p`, run `pkill -KILL -x sge_qmaster`, then "+service.Reapply+"; running jobs go on")
	case err != nil:
		return service.Fail(err, service.Reapply)
	}
	for _, trouble := range troubles {
		var names []string
		for _, node := range report.Nodes {
			if node.Scheduler == trouble.state && (node.Off == nil || trouble.state == nodestate.Absent) {
				names = append(names, node.Name)
			}
		}
		if len(names) > 0 {
			return trouble.finding(fmt.Sprintf("%s: %s", trouble.state, nodeset.Fold(names)), trouble.fix)
		}
	}
	return service.Pass("it schedules, and hears every node that is on")
}
