package burnin

import (
	"context"
	_ "embed"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"muster/internal/fanout"
	"muster/internal/ops/drain"
	"muster/racks"
	sge "muster/sge-port"
)

//go:embed prepare.sh
var prepareScript string

// outputDir is on the node. Jobs see it from their jails, and a boot empties it.
const outputDir = "/var/run/muster-burn-in"

// facts are what a node says of itself before its tests.
type facts struct {
	CPU       string `json:"cpu"`
	Disks     string `json:"disks"`
	MemoryMiB int    `json:"memory_mib"`
	FreeMiB   int    `json:"free_mib"`
	Slots     int    `json:"slots"`
}

// programs gives what each test needs beyond the base system, and its package.
var programs = map[string][2]string{memory: {"memtester", "memtester"}, hpl: {"xhpl", "xhpl"}, network: {"NPtcp", "netpipe-tcp"}}

// class is the same for nodes that should give the same figure.
func (r *run) class(f *facts, test string) string {
	// Firmware keeps a varying part of the memory, so its size is rounded to a quarter of a doubling.
	class := fmt.Sprintf("%s; %d slots; about %.3g GiB", f.CPU, f.Slots, math.Exp2(math.Round(4*math.Log2(float64(f.MemoryMiB)))/4)/1024)
	switch test {
	case disk:
		class += "; " + f.Disks
	case hpl: // whose problem grows with the time
		class += fmt.Sprintf("; %d s", r.Seconds)
	}
	return strings.TrimSuffix(class+"; "+r.Size, "; ")
}

// fields reads lines of a word and its value.
func fields(output string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(output) {
		word, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		values[word] = drain.FitReason(value)
	}
	return values
}

func (p *pass) onNodes(ctx context.Context, members []*member, script string, args ...string) ([]fanout.Output, error) {
	if len(members) == 0 {
		return nil, nil
	}
	var nodes []*racks.Node
	for _, m := range members {
		nodes = append(nodes, p.node(m))
	}
	options := fanout.AsRoot(p.site)
	options.CommandTimeout = 20 * time.Second
	return fanout.GatherScript(ctx, fanout.Targets(nodes), options, script, args...)
}

// prepare gets the facts of each node that has become free.
func (p *pass) prepare(ctx context.Context, r *run) error {
	waiting := slices.DeleteFunc(r.active(), func(m *member) bool { return m.Facts != nil })
	var free []*member
	for _, m := range waiting {
		switch host := p.scheduler.Hosts[m.Name]; {
		case host.Flags.Lost():
			m.Waits = "qmaster does not hear its execd"
		case len(host.Jobs) > 0:
			m.Waits = "it still runs jobs"
		default:
			free = append(free, m)
		}
	}
	if len(free) > 0 {
		tmpDir, err := p.cell.TmpDir(ctx)
		if err != nil {
			return err
		}
		outputs, err := p.onNodes(ctx, free, prepareScript, outputDir, sge.TestUser, tmpDir)
		if err != nil || ctx.Err() != nil {
			return err
		}
		for i, output := range outputs {
			if free[i].Waits = "ssh: " + drain.FitReason(fmt.Sprint(output.Err, " ", output.Stderr)); output.Status == fanout.OK {
				free[i].readFacts(p.node(free[i]), fields(output.Stdout))
			}
		}
	}
	for _, m := range waiting {
		if m.Facts == nil && (m.Partner || p.now.After(r.Deadline)) {
			m.stop(m.Waits)
		}
	}
	return nil
}

// readFacts also settles the tests that the node cannot run.
func (m *member) readFacts(node *racks.Node, said map[string]string) {
	f := &facts{CPU: said["cpu"], Disks: said["disks"], Slots: node.Slots()}
	f.MemoryMiB, _ = strconv.Atoi(said["memory"])
	f.FreeMiB, _ = strconv.Atoi(said["free"])
	if !slices.ContainsFunc(strings.Fields(said["macs"]), node.HasMAC) {
		m.Waits = "the machine at its address does not have the MAC " + m.MAC
		return
	} else if f.MemoryMiB <= 0 || f.FreeMiB <= 0 {
		m.Waits = "it does not say how much memory it has"
		return
	}
	m.Facts, m.Waits = f, ""
	for test, needs := range programs {
		if !slices.Contains(strings.Fields(said["programs"]), needs[0]) {
			m.Outcomes[test] = Outcome{Verdict: Untested, Detail: "its image lacks the package " + needs[1]}
		}
	}
	if said["tmp"] != "disk" {
		m.Outcomes[disk] = Outcome{Verdict: Skipped, Detail: "its jobs' TMPDIR is not on a local disk"}
	}
}
