package apply

import (
	"fmt"
	"net"
	"os"
	"slices"

	"muster/racks"
)

// CheckHead fails unless this process is root on the site's head. That keeps a site
// that is being drafted elsewhere from rewriting that machine's services.
func CheckHead(site *racks.Site) error {
	addresses, err := net.InterfaceAddrs()
	if err != nil {
		return err
	}
	isHead := slices.ContainsFunc(addresses, func(address net.Addr) bool {
		network, isIP := address.(*net.IPNet)
		return isIP && network.IP.String() == site.Network.Head.String()
	})
	if !isHead {
		return fmt.Errorf("this machine is not the head: no interface has the address %s (--no-apply edits a site without applying it)", site.Network.Head)
	}
	if here := racks.ThisPlatform().Name; site.Platform.Name != here {
		return fmt.Errorf("head.system is %s, but this machine is %s", site.Platform.Name, here)
	}
	if os.Geteuid() != 0 {
		return fmt.Errorf("only root can apply")
	}
	return nil
}
