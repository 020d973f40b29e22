package accounts

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"muster/internal/command"
	"muster/internal/service"
	"muster/racks"
)

// made holds the name of each account that muster ever made on the head, by uid. It deletes
// no other. An entry outlives its account, whose files may be anywhere.
type made map[int]string

// Check finds an entry that has lost its name.
func (m made) Check() error {
	for uid, name := range m {
		if name == "" {
			return fmt.Errorf("uid %d has no name", uid)
		}
	}
	return nil
}

func readMade(site *racks.Site) (made, error) {
	accounts := made{}
	if _, err := site.State.Accounts().Read(&accounts); err != nil {
		return nil, err
	}
	return accounts, nil
}

// MadeAccounts lists the head's accounts that muster made, and would delete.
func MadeAccounts(site *racks.Site) (names []string, err error) {
	ours, err := readMade(site)
	if err != nil || len(ours) == 0 {
		return nil, err
	}
	present, err := localAccounts()
	for uid, name := range ours {
		if present[name].id == uid {
			names = append(names, name)
		}
	}
	return names, err
}

// headSync makes the head's accounts and groups match the site. CheckUsers has checked that none clashes.
type headSync struct {
	site   *racks.Site
	dryRun bool
	report func(string)
}

// SyncHead gives the head the site's accounts and groups.
func SyncHead(ctx context.Context, site *racks.Site, report func(string)) error {
	gids, err := projectGIDs(ctx, site)
	if err != nil {
		return err
	}
	return headSync{site, false, report}.sync(ctx, gids)
}

// sync goes on after a fault, so that nothing holds up a lock.
func (h headSync) sync(ctx context.Context, gids map[string]int) error {
	recorded, errLogins := h.readLogins()
	faults := []error{errLogins, h.removeGroups(ctx), h.updateAccounts(ctx)}
	if errLogins == nil {
		faults = append(faults, h.updateLogins(ctx, recorded))
	}
	return errors.Join(append(faults, h.updateGroups(ctx, gids))...)
}

// run reports a change and, unless this is a dry run, makes it.
func (h headSync) run(ctx context.Context, change string, argv []string) error {
	h.report(change)
	if h.dryRun {
		return nil
	}
	_, err := command.Run(ctx, argv...)
	return err
}

// updateAccounts makes and deletes accounts.
func (h headSync) updateAccounts(ctx context.Context) error {
	site := h.site
	ours, errRecord := readMade(site)
	present, err := localAccounts()
	if err := errors.Join(errRecord, err); err != nil {
		return err
	}
	var faults []error
	for _, uid := range racks.SortedKeys(ours) {
		name := ours[uid]
		if _, wanted := site.Users[name]; !wanted && present[name].id == uid {
			faults = append(faults, h.run(ctx, "remove the account "+name+"; "+Home(name)+" stays", append(slices.Clone(site.Platform.RemoveUser), name)))
		}
	}
	missing := slices.DeleteFunc(racks.SortedKeys(site.Users), func(name string) bool { return present[name].name != "" })
	for _, name := range missing {
		ours[site.Users[name].UID] = name
	}
	mounted, err := service.LocalFileSystems()
	if err == nil && len(missing) > 0 && !h.dryRun {
		err = site.State.Accounts().Write(ours)
	}
	if err != nil {
		return errors.Join(append(faults, err)...)
	}
	datasets := service.NewHomeDatasets(site, mounted)
	for _, name := range missing {
		h.report("add the account " + name)
		if !h.dryRun {
			faults = append(faults, addAccount(ctx, site, name, datasets[Home(name)]))
		}
	}
	return errors.Join(faults...)
}

func addAccount(ctx context.Context, site *racks.Site, name, dataset string) error {
	uid := site.Users[name].UID
	if dataset != "" {
		if _, err := command.Run(ctx, "zfs", "create", dataset); err != nil {
			return err
		}
	}
	commands := site.Platform.AddUser(name, strconv.Itoa(uid), site.Users[name].FullName)
	if shell := headShell(site, name); shell != "" { // the later option wins
		commands[len(commands)-1] = append(commands[len(commands)-1], "-s", shell)
	}
	// pw would give a returning user's home the default mode, which lets everyone read it.
	if home, err := os.Stat(Home(name)); err != nil || owner(home) != uid {
		commands[len(commands)-1] = append(commands[len(commands)-1], "-m")
	}
	// Making the group fails if an earlier attempt got that far, so the account's own command decides.
	var faults, last error
	for _, argv := range commands {
		_, last = command.Run(ctx, argv...)
		faults = errors.Join(faults, last)
	}
	if last != nil {
		return faults
	}
	return nil
}
