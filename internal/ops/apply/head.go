package apply

import (
	"errors"
	"fmt"
	"os"

	"muster/internal/platform"
	"muster/internal/service"
	"muster/racks"
)

// CheckHead fails unless this process is root on the site's head. That keeps a site
// that is being drafted elsewhere from rewriting that machine's services.
func CheckHead(site *racks.Site) error {
	if err := service.CheckIsHead(site); errors.Is(err, service.ErrNotHead) {
		return fmt.Errorf("%w (--no-apply edits a site without applying it)", err)
	} else if err != nil {
		return err
	}
	if here := platform.This().Name; site.Platform.Name != here {
		return fmt.Errorf("head.system is %s, but this machine is %s", site.Platform.Name, here)
	}
	if os.Geteuid() != 0 {
		return fmt.Errorf("only root can apply")
	}
	return nil
}
