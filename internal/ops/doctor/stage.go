package doctor

import (
	"context"
	"fmt"
	"time"

	"muster/internal/ops/boot"
	"muster/internal/service"
	"muster/racks"
)

// NodeFinding is how far a node got in its last boot. Its Check is the node's name.
type NodeFinding struct {
	service.Finding
	Stage string    `json:"stage"`
	Time  time.Time `json:"time,omitzero"` // of the last step that the head logged
}

// ExamineNodes names the stage that each node last reached. It changes nothing.
func ExamineNodes(ctx context.Context, site *racks.Site, nodes []*racks.Node) []NodeFinding {
	ctx, cancel := context.WithTimeout(ctx, checkLimit)
	defer cancel()
	all, errLog := boot.LastReached(ctx, site, nodes)
	findings := make([]NodeFinding, len(nodes))
	for i, reached := range all {
		detail := "reached " + reached.Stage.String()
		if !reached.At.IsZero() {
			detail += fmt.Sprintf(" (last step logged %s, %s ago)", reached.At.Format(time.DateTime), max(time.Since(reached.At), 0).Truncate(time.Second))
		}
		finding := service.Fail(detail+": "+reached.Seen, reached.Next)
		switch {
		case reached.Next == "":
			finding.State = service.OK
		case reached.Off:
			finding.State = service.Warning
		case errLog != nil && reached.Stage < boot.SSH:
			finding = service.Fail(fmt.Sprintf("reached %s at least; more is in %v", reached.Stage, errLog), "run this as root on the head")
		}
		findings[i] = NodeFinding{named(nodes[i].Name, finding), reached.Stage.String(), reached.At}
	}
	return findings
}
