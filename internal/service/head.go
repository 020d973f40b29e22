package service

import (
	"errors"
	"fmt"

	"muster/racks"
)

// ErrNotHead is wrapped by CheckIsHead's error when the site's head is another machine.
var ErrNotHead = errors.New("this machine is not the head")

// CheckIsHead fails unless an interface of this machine has the head's address. It sends nothing and needs no privilege.
func CheckIsHead(site *racks.Site) error {
	link, err := LinkWith(site.Network.Head)
	if err != nil {
		return fmt.Errorf("cannot list this machine's addresses: %w", err)
	} else if link.IPv4Addresses == 0 {
		return fmt.Errorf("%w: no interface has the address %s", ErrNotHead, site.Network.Head)
	}
	return nil
}
