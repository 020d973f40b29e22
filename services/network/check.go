package network

import (
	"context"
	"fmt"

	"muster/internal/service"
	"muster/racks"
)

// checkHead looks at the head's own interfaces, which muster does not set up.
func checkHead(_ context.Context, site *racks.Site) service.Finding {
	count := 0
	for _, name := range racks.SortedKeys(site.Networks) {
		network := site.Networks[name]
		if !network.Head.IsValid() {
			continue
		}
		count++
		link, err := service.LinkWith(network.Head)
		switch {
		case err != nil:
			return service.Fail(err, "check the head's interfaces")
		case link.IPv4Addresses == 0:
			return service.Fail(fmt.Sprintf("no interface has %s, the head's address on %s", network.Head, name), "give it to the head's card on that network")
		case network.MTU != 0 && link.MTU != network.MTU:
			return service.Warn(fmt.Sprintf("the head's MTU on %s is %d, and the nodes' is %d", name, link.MTU, network.MTU), "give the head's card the same MTU")
		}
	}
	return service.Pass("the head is on %d of the %d extra networks, as the site says", count, len(site.Networks))
}
