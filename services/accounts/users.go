package accounts

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"strings"

	"muster/internal/service"
	"muster/racks"
)

var (
	//go:embed accounts.sh
	accountsHook string
	//go:embed lock-expired.sh
	lockExpiredScript []byte
)

// Home is a user's home, on the head and on nodes.
func Home(name string) string { return service.Homes + "/" + name }

// users gives the site's users an account, and its projects a group, on the head and on every node.
func users(site *racks.Site) (service.Service, error) {
	rendered := service.Service{NodeSettings: nodeSettings(site)}
	gids, err := projectGIDs(context.Background(), site)
	if err != nil {
		return rendered, err
	}
	var stale []string
	if rendered.NodeFiles = nodeFiles(site, gids); hasExpiry(site) {
		rendered.Files = []service.File{headExpiryFile(site)}
		rendered.NodeFiles = append(rendered.NodeFiles,
			service.File{Path: "/etc/muster/lock-expired", Data: lockExpiredScript},
			service.File{Path: "/etc/cron.d/muster-accounts", Data: []byte(service.Banner + nodeExpiryJob)})
	} else {
		stale = []string{site.Platform.ExpiryFile}
	}
	rendered.Sync = func(ctx context.Context, dryRun bool, report func(string)) error {
		return errors.Join(headSync{site, dryRun, report}.sync(ctx, gids), service.Remove(stale...).Sync(ctx, dryRun, report))
	}
	return rendered, nil
}

// nodeFiles hold no password. They are the same before and after an expiry, since each node reads its own clock.
func nodeFiles(site *racks.Site, gids map[string]int) []service.File {
	var passwd, group, locks []byte
	lockTimes := site.LockTimes()
	for _, name := range racks.SortedKeys(site.Users) {
		user := site.Users[name]
		passwd = fmt.Appendf(passwd, "%s:*:%d:%[2]d:%s:%s:%s\n", name, user.UID, cmp.Or(user.FullName, name), Home(name), cmp.Or(user.Shell, defaultShell))
		group = fmt.Appendf(group, "%s:*:%d:\n", name, user.UID)
		if at, has := lockTimes[name]; has {
			locks = fmt.Appendf(locks, "%s:%d:%d\n", name, user.UID, at)
		}
	}
	for _, name := range racks.SortedKeys(gids) {
		group = fmt.Appendf(group, "%s:*:%d:%s\n", name, gids[name], strings.Join(site.Projects[name].Members, ","))
	}
	if site.NIS.Domain != "" {
		// The star stands in for the hash that NIS may hold.
		passwd, group = append(passwd, "+:*:::::\n"...), append(group, "+:*::\n"...)
	}
	hook := strings.NewReplacer("@SHELL_DIRS@", strings.Join(shellDirs, " "), "@GENERAL_SHELLS@", strings.Join(generalShells, " ")).Replace(accountsHook)
	return []service.File{
		{Path: "/etc/muster/passwd", Data: passwd},
		{Path: "/etc/muster/group", Data: group},
		{Path: "/etc/muster/locks", Data: locks},
		{Path: "/etc/muster/configure.d/accounts.sh", Data: []byte(hook)},
	}
}

func nodeSettings(site *racks.Site) func(*racks.Profile) map[string]string {
	settings := map[string]string{}
	if nis := site.NIS; nis.Domain != "" {
		settings = map[string]string{
			"nisdomainname": nis.Domain, "rpcbind_enable": "YES", "nis_client_enable": "YES",
			// Ask these servers, and believe no other.
			"nis_client_flags": "-m -S " + nis.Domain + "," + strings.Join(nis.Servers, ","),
		}
	}
	return func(profile *racks.Profile) map[string]string {
		own := maps.Clone(settings)
		if profile.Role == racks.Login {
			own["muster_ssh_users"] = "all" // for sshd.sh
		}
		return own
	}
}
