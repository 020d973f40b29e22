package rotate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"muster/internal/fanout"
	"muster/internal/service"
	"muster/internal/state"
	"muster/internal/state/secrets"
	"muster/racks"
	"muster/services/accounts"
)

// The head knows both keys before any node can have the new one.
var sshServices = []string{service.SSH, service.NodeSettings}

const lockout = "the head cannot log in to them until they reboot"

// adminKey gives the nodes only the new key, while the head offers both.
func (r *rotation) adminKey(ctx context.Context) error {
	if err := r.ready(sshServices...); err != nil {
		return err
	}
	if err := r.replace(ctx, sshServices...); err != nil {
		return err
	}
	held, err := r.deliver(ctx, r.site.Nodes, r.takesOnlyNewKey)
	if err == nil {
		err = r.unlessForced(held, "The head keeps the old key for them, and the other nodes refuse it", lockout)
	}
	if err != nil {
		return err
	}
	return r.retire(ctx, service.SSH)
}

func (r *rotation) takesOnlyNewKey(ctx context.Context, nodes []*racks.Node) (causes, error) {
	options := asRoot(r.site)
	options.KeyFiles, options.NoAgent = []string{r.site.State.AdminKey()}, true
	failed, err := script(options, "true")(ctx, nodes)
	if err != nil {
		return nil, err
	}
	_, nodes = failed.split(nodes)
	options.KeyFiles = []string{r.site.State.OldAdminKey()}
	outputs, err := fanout.Gather(ctx, fanout.Targets(nodes), "true", options)
	for _, output := range outputs {
		if output.Status != fanout.Unreachable {
			failed[output.Node] = "it still accepts the old key; look for it in access.root_keys and the overlays"
		} else if !errors.Is(output.Err, fanout.ErrKeysRefused) {
			failed[output.Node] = describe(output.Result)
		}
	}
	return failed, err
}

// hostKeys has the head know a node by both keys until the node shows the new one.
func (r *rotation) hostKeys(ctx context.Context) error {
	if err := r.ready(sshServices...); err != nil {
		return err
	}
	if err := r.replace(ctx, sshServices...); err != nil {
		return err
	}
	if err := r.printLoginKeys(); err != nil {
		return err
	}
	options, onlyNew := asRoot(r.site), r.site.State.Staging("known_hosts")
	options.KnownHostsFiles = []string{onlyNew}
	if err := errors.Join(os.MkdirAll(r.site.State.Staging(), 0o755), state.ReplaceFile(onlyNew, accounts.KnownHosts(r.site, r.keys, false), 0o644)); err != nil {
		return err
	}
	defer func() { _ = os.Remove(onlyNew) }()
	waiting := slices.DeleteFunc(slices.Clone(r.site.Nodes), func(node *racks.Node) bool {
		_, hasOld := r.keys.Old(secrets.HostPrefix + node.Name)
		return !hasOld
	})
	held, err := r.deliver(ctx, waiting, script(options, "true"))
	if err != nil {
		return err
	}
	holdUp := r.unlessForced(held, "The head still trusts their old keys, and no other node's", lockout)
	if holdUp == nil {
		return r.retire(ctx, service.SSH)
	}
	r.keys.Retire(slices.DeleteFunc(r.keys.Replaced(r.prefix), func(name string) bool { return held[name[len(r.prefix):]] != "" })...)
	return errors.Join(holdUp, r.session.Apply(ctx, service.SSH))
}

// printLoginKeys prints what the admin passes on to users, whose own machines muster cannot reach.
func (r *rotation) printLoginKeys() error {
	logins := racks.WithRole(r.site.Nodes, racks.Login)
	if len(logins) > 0 {
		r.Say("tell your users: ssh will warn that the login nodes' keys have changed. They run `ssh-keygen -R NAME`, and compare with these:")
	}
	for _, node := range logins {
		if _, err := fmt.Fprintf(r.Results, "%s ED25519 %s\n", node.Name, r.keys.HostKey(node.Name).Fingerprint()); err != nil {
			return err
		}
	}
	return nil
}
