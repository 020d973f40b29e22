package power

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"muster/internal/command"
	"muster/internal/service"
	"muster/internal/state/secrets"
	"muster/racks"
)

// ipmi is a node's BMC.
type ipmi struct {
	site *racks.Site
	node *racks.Node
}

func (b ipmi) chassisPower(ctx context.Context, word string) (string, error) {
	file, _, err := secrets.BMCPassword(b.site, b.node)
	if err != nil {
		return "", err
	}
	// With its own limits, ipmitool takes 20 s to give up on a dead BMC.
	out, err := command.Run(ctx, append(service.IPMITool(b.site, b.node, file), "-N", "2", "-R", "3", "chassis", "power", word)...)
	if err != nil && strings.Contains(err.Error(), "Unable to establish") {
		return "", errors.New("no IPMI session: the BMC does not answer, or refuses power.user, power.cipher or the password")
	}
	return strings.TrimSpace(out), err
}

func (b ipmi) read(ctx context.Context) ([]State, error) {
	out, err := b.chassisPower(ctx, "status")
	if err != nil {
		return nil, err
	}
	for _, state := range []State{On, Off} {
		if strings.HasSuffix(out, "Power is "+string(state)) {
			return []State{state}, nil
		}
	}
	return nil, fmt.Errorf("ipmitool gives no state: %q", out)
}

func (b ipmi) set(ctx context.Context, state State) error {
	_, err := b.chassisPower(ctx, string(state))
	return err
}
