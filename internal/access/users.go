package access

import (
	"context"
	_ "embed"
	"fmt"
	"os/user"
	"strconv"

	"muster/racks"
	"muster/racks/service"
)

//go:embed accounts.sh
var accountsHook []byte

// Users gives the site's users an account on the head and on every node. Nodes get no password.
func Users(site *racks.Site) service.Service {
	var passwd, group []byte
	for _, name := range racks.SortedKeys(site.Users) {
		passwd = fmt.Appendf(passwd, "%s:*:%d:%[2]d:%[1]s:/home/%[1]s:/bin/sh\n", name, site.Users[name].UID)
		group = fmt.Appendf(group, "%s:*:%d:\n", name, site.Users[name].UID)
	}
	return service.Service{
		Name: "users",
		Sync: func(ctx context.Context, dryRun bool, report func(string)) error {
			return addToHead(ctx, site, dryRun, report)
		},
		NodeFiles: []service.File{
			{Path: "/etc/muster/passwd", Data: passwd},
			{Path: "/etc/muster/group", Data: group},
			{Path: "/etc/muster/configure.d/accounts.sh", Data: accountsHook},
		},
	}
}

func addToHead(ctx context.Context, site *racks.Site, dryRun bool, report func(string)) error {
	for _, name := range racks.SortedKeys(site.Users) {
		uid := strconv.Itoa(site.Users[name].UID)
		if account, err := user.Lookup(name); err == nil && account.Uid == uid {
			continue
		} else if err == nil {
			return fmt.Errorf("%s has uid %s on the head, but %s in the site", name, account.Uid, uid)
		}
		report("add the account " + name)
		if dryRun {
			continue
		}
		for _, command := range site.Platform.AddUser(name, uid) {
			if _, err := service.Run(ctx, command...); err != nil {
				return err
			}
		}
	}
	return nil
}
