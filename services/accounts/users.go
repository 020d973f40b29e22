package accounts

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"maps"
	"strings"

	"muster/internal/service"
	"muster/racks"
)

//go:embed accounts.sh
var accountsHook []byte

// Home is a user's home, on the head and on nodes.
func Home(name string) string { return service.Homes + "/" + name }

// Users gives the site's users an account on the head and on every node. Nodes get no password.
func Users(site *racks.Site) service.Service {
	var passwd, group []byte
	for _, name := range racks.SortedKeys(site.Users) {
		user := site.Users[name]
		passwd = fmt.Appendf(passwd, "%s:*:%d:%[2]d:%s:%s:/bin/sh\n", name, user.UID, cmp.Or(user.FullName, name), Home(name))
		group = fmt.Appendf(group, "%s:*:%d:\n", name, user.UID)
	}
	settings := map[string]string{}
	if nis := site.NIS; nis.Domain != "" {
		// The star stands in for the hash that NIS may hold.
		passwd, group = append(passwd, "+:*:::::\n"...), append(group, "+:*::\n"...)
		settings = map[string]string{
			"nisdomainname": nis.Domain, "rpcbind_enable": "YES", "nis_client_enable": "YES",
			// Ask these servers, and believe no other.
			"nis_client_flags": "-m -S " + nis.Domain + "," + strings.Join(nis.Servers, ","),
		}
	}
	return service.Service{

		Sync: func(ctx context.Context, dryRun bool, report func(string)) error {
			return syncHead(ctx, site, dryRun, report)
		},
		NodeFiles: []service.File{
			{Path: "/etc/muster/passwd", Data: passwd},
			{Path: "/etc/muster/group", Data: group},
			{Path: "/etc/muster/configure.d/accounts.sh", Data: accountsHook},
		},
		NodeSettings: func(profile *racks.Profile) map[string]string {
			own := maps.Clone(settings)
			if profile.Role == racks.Login {
				own["muster_ssh_users"] = "all" // for sshd.sh
			}
			return own
		},
	}
}
