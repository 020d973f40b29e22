// Package accounts renders who can reach what: host names, ssh keys and accounts.
package accounts

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"os"
	"strings"

	"muster/internal/service"
	"muster/internal/state"
	"muster/internal/state/secrets"
	"muster/racks"
)

var (
	//go:embed sshd_config.tmpl
	sshdTemplate string
	//go:embed sshd.sh
	sshdHook []byte
)

// hosts puts the cluster first in the head's hosts file, ahead of any line that
// gives the head's name a loopback address, which Grid Engine refuses.
func hosts(site *racks.Site) service.Service {
	return service.Service{Files: []service.File{{Path: "/etc/hosts", Data: site.HostLines(), Share: service.FirstBlock}}}
}

const clientConfigFile = "/etc/ssh/ssh_config"

// HeadHasAdminKey says whether an apply on this machine, of any site, has given root a key for the nodes.
func HeadHasAdminKey() bool {
	config, _ := os.ReadFile(clientConfigFile) // a machine may have none
	return bytes.Contains(config, []byte("/secrets/id_ed25519\n"))
}

// KnownHosts lists each node's key under all of its names and addresses. withOld adds the keys that a rotation has not retired.
func KnownHosts(site *racks.Site, keys *secrets.Store, withOld bool) (lines []byte) {
	var names []byte
	for _, node := range site.Nodes {
		names = fmt.Appendf(names[:0], "%s,%[1]s.%s,%s", node.Name, site.Network.Domain, node.IP)
		for _, address := range node.Addresses {
			if address.IP.IsValid() && !site.Networks[address.Network].BMC {
				names = fmt.Appendf(names, ",%s,%[1]s.%s,%s", racks.NameOn(node.Name, address.Network), site.Network.Domain, address.IP)
			}
		}
		lines = fmt.Appendf(lines, "%s ssh-ed25519 %s\n", names, keys.HostKey(node.Name).Public)
		if old, found := keys.OldKey(secrets.HostPrefix + node.Name); found && withOld {
			lines = fmt.Appendf(lines, "%s ssh-ed25519 %s\n", names, old.Public)
		}
	}
	return lines
}

// sshAccess lets the head's root and the admins into every node, and makes each node's key known to the head.
func sshAccess(site *racks.Site, keys *secrets.Store) service.Service {
	identities := "IdentityFile " + site.State.AdminKey()
	var files []service.File
	oldKey, rotating := keys.OldKey(secrets.AdminName)
	if rotating { // it is written first, so that a kill never leaves the head with only a key that no node knows
		files = append(files, service.File{Path: site.State.OldAdminKey(), Data: oldKey.PEM(), Mode: 0o600})
		identities += "\n\tIdentityFile " + site.State.OldAdminKey()
	}
	// Naming one identity turns ssh's usual ones off, so they are named again.
	clientConfig := fmt.Appendf(nil, `Match all
	GlobalKnownHostsFile /etc/ssh/ssh_known_hosts /etc/ssh/ssh_known_hosts2 %s
Match localuser root
	%s
	IdentityFile ~/.ssh/id_ed25519
	IdentityFile ~/.ssh/id_ecdsa
	IdentityFile ~/.ssh/id_rsa
Match all
`, site.State.KnownHosts(), identities)
	rootKeys := append([]string{"ssh-ed25519 " + keys.AdminKey().Public + " muster"}, site.Access.RootKeys...)
	return service.Service{
		Files: append(files,
			service.File{Path: site.State.AdminKey(), Data: keys.AdminKey().PEM(), Mode: 0o600},
			service.File{Path: site.State.KnownHosts(), Data: KnownHosts(site, keys, true)},
			service.File{Path: clientConfigFile, Data: clientConfig, Share: service.LastBlock},
		),
		Sync: func(_ context.Context, dryRun bool, report func(string)) error {
			if _, err := os.Stat(site.State.OldAdminKey()); rotating || err != nil {
				return nil
			}
			report("remove " + site.State.OldAdminKey())
			if dryRun {
				return nil
			}
			return state.RemoveFile(site.State.OldAdminKey())
		},
		NodeFiles: []service.File{
			{Path: "/etc/ssh/sshd_config", Data: service.RenderConfig(sshdTemplate, site)},
			{Path: "/etc/ssh/authorized_keys/root", Data: []byte(strings.Join(rootKeys, "\n") + "\n")},
			{Path: "/etc/muster/configure.d/sshd.sh", Data: sshdHook},
		},
		NodeSettings: func(*racks.Profile) map[string]string {
			return map[string]string{"sshd_enable": "YES", "sshd_rsa_enable": "NO", "sshd_ecdsa_enable": "NO"}
		},
	}
}
