package power

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"muster/internal/state/secrets"
	"muster/racks"
)

// ChangePasswords gives each node's IPMI BMC a new password for power.user, and gives the failures by name.
// The caller then has the secrets use the next passwords of the other nodes.
func ChangePasswords(ctx context.Context, site *racks.Site, nodes []*racks.Node) map[string]error {
	return eachBMC(site, nodes, func(b bmc) error {
		if device, isIPMI := b.(ipmi); isIPMI {
			return device.changePassword(ctx)
		}
		return errors.New("muster changes passwords only through IPMI")
	})
}

func (b ipmi) changePassword(ctx context.Context) error {
	id, err := b.userID(ctx)
	if err != nil {
		return err
	}
	password, err := secrets.MakeNextBMCPassword(b.site, b.node)
	if err != nil {
		return err
	}
	// The order goes in a file, since every user can read a command line.
	next, _ := secrets.NextBMCPassword(b.site, b.node)
	order := next + ".order"
	defer func() { _ = os.Remove(order) }()
	if err := os.WriteFile(order, fmt.Appendf(nil, "user set password %s %s 16\n", id, password), 0o600); err != nil {
		return err
	}
	// Only a login shows what the BMC did: it may take the order and lose the answer.
	_, errOrder := b.run(ctx, "exec", order)
	if _, err = b.runWith(ctx, next, "chassis", "power", "status"); err != nil && errOrder != nil {
		return fmt.Errorf("the BMC did not take the new password: %s", strings.ReplaceAll(errOrder.Error(), password, "(secret)"))
	} else if err != nil {
		return fmt.Errorf("the BMC took the order, but no login with the new password: %w", err)
	}
	return nil
}

// userID finds the number under which the BMC keeps power.user.
func (b ipmi) userID(ctx context.Context) (string, error) {
	users, err := b.run(ctx, "-c", "user", "list")
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(users) {
		if fields := strings.Split(line, ","); len(fields) > 2 && fields[1] == b.site.Power.User {
			return fields[0], nil
		}
	}
	return "", fmt.Errorf("the BMC lists no user %s", b.site.Power.User)
}
