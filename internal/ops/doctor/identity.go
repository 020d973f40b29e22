package doctor

import (
	"context"
	"fmt"
	"strings"
	"time"

	"muster/internal/fanout"
	"muster/internal/service"
	"muster/racks"
	"muster/racks/nodeset"
	sge "muster/sge-port"
)

// maxSkew warns well before the five minutes at which MUNGE refuses a credential.
const maxSkew = time.Minute

// askIdentity prints a node's time, its execd's security mode, and whether munged runs.
const askIdentity = `sh -c 'date +%s; cat /etc/muster/security-mode.read 2>/dev/null || echo none; pgrep -x munged >/dev/null && echo true || echo false'`

func identity(ctx context.Context, site *racks.Site) service.Finding {
	switch {
	case !site.Munge:
		return service.Warn("qmaster believes whoever a user claims to be, so any user can be root on the nodes", "switch MUNGE on as docs/security.md says; no job is lost")
	case !sge.ChecksUsers(site):
		return service.Fail("the site says munge = true, but the cell's bootstrap file does not", "stop qmaster, then "+service.Reapply)
	}
	if err := service.MungeAnswers(ctx); err != nil {
		return service.Fail(err, service.Reapply)
	}
	options := fanout.AsRoot(site)
	options.Fanout, options.ConnectTimeout, options.CommandTimeout = 512, 5*time.Second, 8*time.Second
	asked := time.Now()
	outputs, _ := fanout.Gather(ctx, fanout.Targets(site.Nodes), askIdentity, options) // the ssh check reports a failure
	var adrift, behind, dead []string
	answered := 0
	for _, output := range outputs {
		var seconds int64
		var mode string
		var munged bool
		if _, err := fmt.Fscan(strings.NewReader(output.Stdout), &seconds, &mode, &munged); err != nil {
			continue
		}
		answered++
		switch clock := time.Unix(seconds, 0); {
		case asked.Sub(clock) > maxSkew || time.Until(clock) > maxSkew:
			adrift = append(adrift, output.Node)
		case mode != "munge":
			behind = append(behind, output.Node)
		case !munged:
			dead = append(dead, output.Node)
		}
	}
	switch {
	case len(adrift) > 0:
		return service.Warn("clocks over a minute from the head's: "+nodeset.Fold(adrift), "run `ntpq -p` there; at five minutes MUNGE refuses them")
	case len(behind) > 0:
		return service.Fail("not yet switched to MUNGE: "+nodeset.Fold(behind), "run `muster user push`")
	case len(dead) > 0:
		return service.Warn("munged is down on "+nodeset.Fold(dead), "run `service munged start` there")
	}
	return service.Pass("qmaster checks who asks; %d of %d nodes answered, all with munged and the head's time", answered, len(site.Nodes))
}
