// Package accounts renders who can reach what: host names, ssh keys and accounts.
package accounts

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"strings"

	"muster/internal/service"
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

// sshAccess lets the head's root and the admins into every node, and makes each node's key known to the head.
func sshAccess(site *racks.Site, keys *secrets.Store) service.Service {
	var knownHosts []byte
	for _, node := range site.Nodes {
		knownHosts = fmt.Appendf(knownHosts, "%s,%[1]s.%s,%s ssh-ed25519 %s\n", node.Name, site.Network.Domain, node.IP, keys.HostKey(node.Name).Public)
	}
	// Naming one identity turns ssh's usual ones off, so they are named again.
	clientConfig := fmt.Appendf(nil, `Match all
	GlobalKnownHostsFile /etc/ssh/ssh_known_hosts /etc/ssh/ssh_known_hosts2 %s
Match localuser root
	IdentityFile %s
	IdentityFile ~/.ssh/id_ed25519
	IdentityFile ~/.ssh/id_ecdsa
	IdentityFile ~/.ssh/id_rsa
Match all
`, site.State.KnownHosts(), site.State.AdminKey())
	rootKeys := append([]string{"ssh-ed25519 " + keys.AdminKey().Public + " muster"}, site.Access.RootKeys...)
	return service.Service{

		Files: []service.File{
			{Path: site.State.AdminKey(), Data: keys.AdminKey().PEM(), Mode: 0o600},
			{Path: site.State.KnownHosts(), Data: knownHosts},
			{Path: clientConfigFile, Data: clientConfig, Share: service.LastBlock},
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
