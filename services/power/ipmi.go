package power

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"muster/internal/command"
	"muster/internal/service"
	"muster/internal/state/secrets"
	"muster/racks"
)

var errNoSession = errors.New("no IPMI session: the BMC does not answer, or refuses power.user, power.cipher or the password")

// ipmi is a node's BMC.
type ipmi struct {
	site *racks.Site
	node *racks.Node
}

func (b ipmi) run(ctx context.Context, words ...string) (string, error) {
	file, _, err := secrets.BMCPassword(b.site, b.node)
	if err != nil {
		return "", err
	}
	out, err := b.runWith(ctx, file, words...)
	if next, found := secrets.NextBMCPassword(b.site, b.node); found && errors.Is(err, errNoSession) { // a rotation was cut short
		return b.runWith(ctx, next, words...)
	}
	return out, err
}

func (b ipmi) runWith(ctx context.Context, file string, words ...string) (string, error) {
	// With its own limits, ipmitool takes 20 s to give up on a dead BMC.
	out, err := command.Run(ctx, slices.Concat(service.IPMITool(b.site, b.node, file), []string{"-N", "2", "-R", "3"}, words)...)
	if err != nil && strings.Contains(err.Error(), "Unable to establish") {
		return "", errNoSession
	}
	return strings.TrimSpace(out), err
}

func (b ipmi) read(ctx context.Context) ([]State, error) {
	out, err := b.run(ctx, "chassis", "power", "status")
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
	_, err := b.run(ctx, "chassis", "power", string(state))
	return err
}

// bootFromNetwork asks for UEFI unless told otherwise. The order always names a mode, a BMC
// cannot say which one its machine uses, and ipmitool's default of legacy changes a UEFI machine's.
func (b ipmi) bootFromNetwork(ctx context.Context, firmware racks.Firmware) error {
	// Boot parameter 3: keep the order past 60 seconds, and through any kind of reset. A BMC need not support that.
	if _, err := b.run(ctx, "raw", "0x00", "0x08", "0x03", "0x1f"); errors.Is(err, errNoSession) {
		return err
	}
	order := []string{"chassis", "bootdev", "pxe"}
	if firmware != racks.BIOS {
		order = append(order, "options=efiboot")
	}
	if _, err := b.run(ctx, order...); err != nil {
		return err
	}
	flags, err := b.run(ctx, "chassis", "bootparam", "get", "5")
	if err == nil && !strings.Contains(flags, "Force PXE") {
		return errors.New("the order was taken, but the BMC's boot flags do not show PXE")
	}
	return err
}

func (b ipmi) identify(ctx context.Context, light State) error {
	if light == Off {
		_, err := b.run(ctx, "chassis", "identify", "0")
		return err
	}
	_, err := b.run(ctx, "chassis", "identify", "force")
	if err != nil && !errors.Is(err, errNoSession) {
		// "force" is optional in IPMI, and this is the longest time that can be given.
		_, err = b.run(ctx, "chassis", "identify", "255")
	}
	return err
}
