package rotate

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"muster/internal/fanout"
	"muster/internal/service"
	"muster/internal/state/secrets"
	"muster/racks"
	"muster/racks/nodeset"
	"muster/services/bacula"
	"muster/services/munge"
)

// Check is doctor's, on a site that has begun a rotation.
var Check = service.Check{Name: "keys", Run: examine, Wanted: func(site *racks.Site) bool {
	_, err := os.Stat(site.State.Rotations().Path)
	return err == nil
}}

func examine(ctx context.Context, site *racks.Site) service.Finding {
	statuses, err := List(site)
	if err != nil {
		return service.Fail(err, "restore the file")
	}
	for _, status := range statuses {
		if status.Unfinished {
			return service.Warn("the rotation of "+status.What+" is unfinished", "run `muster secrets rotate "+status.Kind+"`")
		}
	}
	if nodes := slices.DeleteFunc(slices.Clone(site.Nodes), func(node *racks.Node) bool {
		_, found := secrets.NextBMCPassword(site, node)
		return !found
	}); len(nodes) > 0 {
		return service.Warn("the rotation of BMC passwords is unfinished", "run `muster secrets rotate bmc "+racks.Fold(nodes)+"`")
	}
	if nodes := withOtherMungeKey(ctx, site); nodes != "" {
		return service.Fail("another MUNGE key than the head's: "+nodes, "run `muster push "+nodes+"`")
	}
	if record, _ := secrets.ReadRotations(site); site.Backup.Wanted() && bacula.HeadSaved(site).Before(record.Changed) {
		return service.Warn("the backups have only the old secrets", "run `muster backup run`")
	}
	return service.Pass("no rotation is unfinished")
}

// withOtherMungeKey leaves a munged or a node that is down to doctor's other checks.
func withOtherMungeKey(ctx context.Context, site *racks.Site) string {
	if !site.Munge {
		return ""
	}
	credential, err := munge.Credential(ctx)
	if err != nil {
		return ""
	}
	options := asRoot(site)
	options.ConnectTimeout, options.CommandTimeout = 5*time.Second, 8*time.Second
	outputs, _ := fanout.GatherScript(ctx, fanout.Targets(site.Nodes), options, munge.AcceptScript, credential)
	var nodes []string
	for _, output := range outputs {
		if strings.Contains(output.Stderr, "Invalid credential") {
			nodes = append(nodes, output.Node)
		}
	}
	return nodeset.Fold(nodes)
}
