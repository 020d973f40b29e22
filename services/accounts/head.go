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

func (m made) enter(site *racks.Site, name string, uid int) error {
	m[uid] = name
	return site.State.Accounts().Write(m)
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

// syncHead makes and deletes the head's accounts. CheckUsers has checked that none clashes.
func syncHead(ctx context.Context, site *racks.Site, dryRun bool, report func(string)) error {
	ours, err := readMade(site)
	if err != nil {
		return err
	}
	present, err := localAccounts()
	if err != nil {
		return err
	}
	var faults []error
	for _, uid := range racks.SortedKeys(ours) {
		name := ours[uid]
		if _, wanted := site.Users[name]; wanted || present[name].id != uid {
			continue
		}
		report("remove the account " + name + "; " + Home(name) + " stays")
		if !dryRun {
			_, err := command.Run(ctx, append(slices.Clone(site.Platform.RemoveUser), name)...)
			faults = append(faults, err)
		}
	}
	mounted, err := service.LocalFileSystems()
	if err != nil {
		return err
	}
	datasets := service.NewHomeDatasets(site, mounted)
	for _, name := range racks.SortedKeys(site.Users) {
		if _, exists := present[name]; exists {
			continue
		}
		report("add the account " + name)
		if !dryRun {
			faults = append(faults, addAccount(ctx, site, ours, name, datasets[Home(name)]))
		}
	}
	return errors.Join(faults...)
}

func addAccount(ctx context.Context, site *racks.Site, ours made, name, dataset string) error {
	uid := site.Users[name].UID
	if err := ours.enter(site, name, uid); err != nil {
		return err
	}
	if dataset != "" {
		if _, err := command.Run(ctx, "zfs", "create", dataset); err != nil {
			return err
		}
	}
	commands := site.Platform.AddUser(name, strconv.Itoa(uid), site.Users[name].FullName)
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
